causal_include = include_directories('include')
jansson = dependency('jansson', version: '>= 2.13')
causal_needs = [threads, libm, jansson, cc.find_library('pfm', has_headers: 'perfmon/pfmlib.h')]
static_causal = static_library(
  'causal-internal',
  files(
    'clock.c', 'counters.c', 'curve.c', 'events.c', 'findings.c', 'fit.c', 'hooks.c', 'json.c',
    'pairs.c', 'pieces.c', 'plan.c', 'print.c', 'profiler.c', 'saving.c', 'study.c', 'timeline.c',
    'trial.c', 'waking.c', 'warnings.c',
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

# The sampler is loaded into other people's programs, which have no sanitizer's run time.
sampler = shared_module(
  'causal-sampler',
  'sampler/samples.c', 'sampler/signals.c', 'sampler/sleeps.c', 'sampler/ticks.c',
  c_args: ['-ftls-model=initial-exec', '-U_FORTIFY_SOURCE'],
  link_args: '-Wl,-z,now',
  include_directories: causal_include,
  dependencies: threads,
  gnu_symbol_visibility: 'hidden',
  override_options: ['b_sanitize=none'],
)
sampler_image = custom_target(
  input: ['whatif/sampler.S', sampler],
  output: 'sampler.o',
  command: [cc.cmd_array(), '-c', '-DSAMPLER="@INPUT1@"', '@INPUT0@', '-o', '@OUTPUT@'],
)
whatif_library = static_library(
  'causal-whatif',
  'sampler/ticks.c', 'whatif/functions.c', 'whatif/input.c', 'whatif/pairs.c', 'whatif/periods.c', 'whatif/process.c',
  'whatif/result.c', 'whatif/survey.c', 'whatif/symbols.c', 'whatif/trials.c', 'whatif/whatif.c',
  sampler_image,
  include_directories: causal_include,
  link_with: static_causal,
  dependencies: causal_needs + [
    dependency('libdw'),
    dependency('libelf'),
    cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
  ],
)
