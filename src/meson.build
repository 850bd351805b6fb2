public_include = include_directories('../include')
includes = [public_include, causal_include, include_directories('.')]
libraries = [
  threads,
  libm,
  dependency('hwloc', version: '>= 2.5'),
  jansson,
  dependency('libxxhash', version: '>= 0.8').partial_dependency(compile_args: true, includes: true),
  cc.find_library('csv', has_headers: 'csv.h'),
]

library_sources = []
vector_sources = []
tools_sources = []
foreach folder : [
  'base', 'operators', 'program', 'settings', 'pool', 'data', 'exec', 'cache', 'expression', 'fit', 'eval', 'model', 'search',
  'regression', 'measure', 'report', 'cli',
]
  subdir(folder)
endforeach

# Only these files are compiled for more than the baseline, and the library picks one at run time.
if host_machine.cpu_family() == 'x86_64'
  instruction_sets = {'sse2': [], 'avx2': ['-mavx2', '-mfma'], 'avx512': ['-mavx512f']}
else
  instruction_sets = {'neon': []}
endif
interpreters = []
foreach name, flags : instruction_sets
  interpreters += static_library(
    'vector-' + name, vector_sources,
    # A tree of branches learns a long sequence of steps; one indirect jump does not.
    c_args: flags + ['-fno-jump-tables', '-fno-trapping-math',
                     '-DPRIMITIVES="exec/vector/@0@.h"'.format(name)],
    include_directories: includes,
    dependencies: libraries,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

static_lineal = static_library(
  'lineal-internal', library_sources,
  link_whole: interpreters,
  include_directories: includes,
  dependencies: libraries,
  gnu_symbol_visibility: 'hidden',
)
shared_lineal = shared_library(
  'lineal',
  link_whole: static_lineal,
  dependencies: libraries + [causal_dep],
  version: meson.project_version(),
  install: installs_c,
  install_rpath: '$ORIGIN',
)
lineal_dep = declare_dependency(include_directories: public_include, link_with: shared_lineal)
meson.override_dependency('lineal', lineal_dep)

# Reports and studies, over the static library: for the command, the tests and the benchmarks.
tools_library = static_library(
  'tools',
  tools_sources,
  include_directories: includes,
  dependencies: libraries,
  gnu_symbol_visibility: 'hidden',
)
tools = declare_dependency(
  include_directories: includes,
  link_with: [tools_library, static_lineal],
  dependencies: libraries + [causal_static],
)
