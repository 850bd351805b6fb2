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

# The sampler is loaded into other people's programs, which have no sanitizer's run time. It is
# initialised before all else, and its handler must not read a stack guard from thread-local storage.
sampler = shared_module(
  'causal-sampler',
  'sampler/clocks.c', 'sampler/creation.c', 'sampler/memory.c', 'sampler/points.c', 'sampler/positions.c', 'sampler/python.c',
  'sampler/samples.c', 'sampler/signal.c', 'sampler/start.c', 'sampler/threads.c', 'sampler/timeouts.c',
  'sampler/timers.c', 'sampler/unwind.c', 'sampler/waits.c',
  c_args: ['-U_FORTIFY_SOURCE', '-fno-stack-protector', '-fasynchronous-unwind-tables'],
  link_args: ['-Wl,-z,now', '-Wl,-z,initfirst', '-Wl,-Bsymbolic-functions'],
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
  'whatif/chains.c', 'whatif/check.c', 'whatif/debug.c', 'whatif/describe.c', 'whatif/events.c', 'whatif/family.c',
  'whatif/input.c', 'whatif/labels.c', 'whatif/latency.c', 'whatif/output.c', 'whatif/pairs.c',
  'whatif/periods.c', 'whatif/process.c', 'whatif/python.c', 'whatif/ranges.c', 'whatif/result.c',
  'whatif/rows.c', 'whatif/rules.c', 'whatif/service.c', 'whatif/sites.c', 'whatif/slack.c', 'whatif/sources.c',
  'whatif/survey.c', 'whatif/symbols.c', 'whatif/trials.c', 'whatif/usage.c', 'whatif/verdict.c',
  'whatif/waits.c', 'whatif/whatif.c',
  sampler_image,
  include_directories: causal_include,
  link_with: static_causal,
  dependencies: causal_needs + [
    dependency('libdw'),
    dependency('libelf'),
    cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
  ],
)
