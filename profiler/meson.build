causal_include = include_directories('include')
causal_libraries = both_libraries(
  'causal',
  files(
    'clock.c', 'counters.c', 'findings.c', 'hooks.c', 'print.c', 'profiler.c', 'saving.c', 'study.c',
    'timeline.c', 'trial.c',
  ),
  include_directories: causal_include,
  dependencies: [threads, libm, cc.find_library('pfm', has_headers: 'perfmon/pfmlib.h')],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)
install_headers('include/causal.h')

causal_dep = declare_dependency(
  include_directories: causal_include,
  link_with: causal_libraries.get_shared_lib(),
  dependencies: threads,
)
causal_static = declare_dependency(
  include_directories: causal_include,
  link_with: causal_libraries.get_static_lib(),
  dependencies: threads,
)
