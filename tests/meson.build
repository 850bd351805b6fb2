cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif
# The system's own has the packages that ./dev installs.
python = find_program('/usr/bin/python3', 'python3')
sanitized = get_option('b_sanitize') != 'none'

fixtures = '-DFIXTURES="@0@"'.format(meson.current_source_dir() / 'fixtures')
support = declare_dependency(
  compile_args: fixtures,
  link_with: static_library('support', 'support.c', dependencies: [tools, cmocka]),
  dependencies: [tools, cmocka],
)

foreach path : [
  'adapt/test_cache_model', 'adapt/test_controller',
  'backend/test_agreement', 'backend/test_functions', 'backend/test_losses',
  'backend/test_readout', 'backend/test_reference',
  'cache/test_sharing', 'cache/test_traces',
  'data/test_read',
  'eval/test_evaluator', 'eval/test_extend', 'eval/test_speculation',
  'evolve/test_digest', 'evolve/test_islands', 'evolve/test_search', 'evolve/test_terms',
  'model/test_formula',
  'pool/test_pool', 'pool/test_topology',
  'profiler/test_profiler',
  'program/test_liveness', 'program/test_text',
  'settings/test_settings',
]
  test(path, executable(path.underscorify(), path + '.c', dependencies: support), timeout: 600)
endforeach

if host_machine.cpu_family() == 'x86_64'
  foreach path : ['backend/test_encodings', 'backend/test_native']
    test(path, executable(path.underscorify(), path + '.c', dependencies: support), timeout: 600)
  endforeach
endif

readers = declare_dependency(
  sources: 'fuzz/readers.c', compile_args: fixtures, link_with: command_library, dependencies: tools,
)
test('fuzz/test_cases', executable('fuzz_test_cases', 'fuzz/test_cases.c', dependencies: [readers, support]))
if get_option('fuzzer')
  executable('fuzzer', 'fuzz/fuzzer.c', dependencies: readers, link_args: '-fsanitize=fuzzer')
endif

# Sanitizers must be the first to interpose, so these are left out under them.
interposers = []
if not sanitized
  counter = shared_module('count_allocations', 'interpose/count_allocations.c')
  foreach name : ['fake_counters', 'faults', 'guard_code_memory', 'refuse_binding']
    interposers += shared_module(name, 'interpose' / name + '.c', dependencies: cc.find_library('dl', required: false))
  endforeach
  test(
    'interpose/test_allocations',
    executable('test_allocations', 'interpose/test_allocations.c', dependencies: support),
    env: {'LD_PRELOAD': counter.full_path()},
    depends: counter,
    timeout: 120,
  )
endif

command_tests = [
  'test_bench', 'test_checkpoint', 'test_export', 'test_limits', 'test_models',
  'test_predict', 'test_profile',
  'test_run', 'test_tools', 'test_tune',
]
if not sanitized
  command_tests += ['test_docs', 'test_faults', 'test_install', 'test_mpi']
endif
foreach name : command_tests
  test(
    'cli/' + name, python,
    args: ['-B', '-m', 'unittest', '-v', name],
    workdir: meson.current_source_dir() / 'cli',
    env: {'LINEAL': command.full_path(), 'INTERPOSERS': sanitized ? '' : meson.current_build_dir()},
    depends: [command, mpi_commands, interposers, archives, shared_lineal, package_library, package_command],
    timeout: 600,
  )
endforeach

# ./dev test makes this environment.
venv = meson.project_build_root() / 'venv' / 'bin' / 'python'
foreach name : sanitized ? [] : ['test_estimators', 'test_evaluator']
  test(
    'python/' + name, find_program('sh'),
    args: ['-c', 'test -x "$0" || exit 77; exec "$0" -B -m unittest -v "$1"', venv, name],
    workdir: meson.current_source_dir() / 'python',
    env: {'PYTHONPATH': meson.project_build_root() / 'python'},
    depends: [package_library, package_command],
    timeout: 600,
  )
endforeach

test('examples/image_pipeline', pipeline_example, args: '0.5', timeout: 120)
test('examples/own_evolution', evolution_example, timeout: 300)

executable('numa_placement', 'numa/placement.c', dependencies: tools)
