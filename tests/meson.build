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

# Every test_* file in a folder here is a test. ./dev looks again when a folder has changed.
list = 'cd "$1" && for file in */test_*.$0; do echo "${file%.*}"; done'
special = ['fuzz/test_cases', 'interpose/test_allocations', 'library/test_arguments']
if host_machine.cpu_family() != 'x86_64'
  special += ['exec/test_encodings', 'exec/test_native']
endif
if sanitized
  special += ['cli/test_docs', 'cli/test_faults', 'cli/test_install', 'cli/test_mpi']
endif
found = {}
foreach language : ['c', 'py']
  paths = []
  foreach path : run_command('sh', '-c', list, language, meson.current_source_dir(), check: true).stdout().split()
    paths += path in special ? [] : [path]
  endforeach
  found += {language: paths}
endforeach

foreach path : found['c']
  test(path, executable(path.underscorify(), path + '.c', link_with: whatif_library, dependencies: support), timeout: 600)
endforeach

test(
  'library/test_arguments',
  executable('library_test_arguments', 'library/test_arguments.c', 'library/variation.c', dependencies: support),
  env: {'ASAN_OPTIONS': 'allocator_may_return_null=1'}, # as calloc does for a huge count
  timeout: 600,
)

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
  foreach name : ['clocks', 'fake_counters', 'faults', 'guard_code_memory', 'refuse_binding']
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

# ./dev test makes this environment.
venv = meson.project_build_root() / 'venv' / 'bin' / 'python'
foreach path : found['py']
  folder = path.split('/')[0]
  arguments = ['-B', '-m', 'unittest', '-v', path.split('/')[1]]
  if folder != 'python' or not sanitized
    test(
      path, folder == 'python' ? find_program('sh') : python,
      args: (folder == 'python' ? ['-c', 'test -x "$0" || exit 77; exec "$0" "$@"', venv] : []) + arguments,
      workdir: meson.current_source_dir() / folder,
      env: {
        'LINEAL': command.full_path(),
        'INTERPOSERS': sanitized ? '' : meson.current_build_dir(),
      } + (folder == 'python' ? {'PYTHONPATH': meson.project_build_root() / 'python'} : {}),
      depends: [command, mpi_commands, interposers, archives, shared_lineal, package_library, package_nodes, package_command],
      timeout: 600,
    )
  endif
endforeach

test('examples/image_pipeline', pipeline_example, args: '0.5', timeout: 120)
test('examples/own_evolution', evolution_example, timeout: 300)

executable('numa_placement', 'numa/placement.c', dependencies: tools)
