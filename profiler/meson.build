causal_include = include_directories('include')
causal_needs = [threads, libm, cc.find_library('pfm', has_headers: 'perfmon/pfmlib.h')]
static_causal = static_library(
  'causal-internal',
  files(
    'clock.c', 'counters.c', 'curve.c', 'events.c', 'findings.c', 'fit.c', 'hooks.c', 'pairs.c',
    'pieces.c', 'plan.c', 'print.c', 'profiler.c', 'saving.c', 'study.c', 'timeline.c', 'trial.c',
    'waking.c', 'warnings.c',
  ),
  include_directories: causal_include,
  dependencies: causal_needs,
  gnu_symbol_visibility: 'hidden',
)
shared_causal = shared_library(
  'causal',
  link_whole: static_causal,
  dependencies: causal_needs,
  version: meson.project_version(),
  install: installs_c,
)

causal_dep = declare_dependency(
  include_directories: causal_include, link_with: shared_causal, dependencies: threads,
)
causal_static = declare_dependency(
  include_directories: causal_include, link_with: static_causal, dependencies: threads,
)
meson.override_dependency('causal', causal_dep)
