public_include = include_directories('../include')
includes = [public_include, causal_include, include_directories('.')]
libraries = [
  threads,
  libm,
  dependency('hwloc', version: '>= 2.0'),
  dependency('sleef', version: '>= 3.5'),
  dependency('jansson', version: '>= 2.13'),
  dependency('libxxhash', version: '>= 0.8').partial_dependency(compile_args: true, includes: true),
  cc.find_library('csv', has_headers: 'csv.h'),
]

# Only these files are compiled for more than the baseline, and the library picks one at run time.
if host_machine.cpu_family() == 'x86_64'
  instruction_sets = {'sse2': [], 'avx2': ['-mavx2'], 'avx512': ['-mavx512f']}
else
  instruction_sets = {'neon': []}
endif
interpreters = []
foreach name, flags : instruction_sets
  interpreters += static_library(
    'vector-' + name, 'backend/vector' / name + '.c',
    # A tree of branches learns a long sequence of steps; one indirect jump does not.
    c_args: flags + ['-fno-jump-tables', '-fno-trapping-math'],
    include_directories: includes,
    dependencies: libraries,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

library_sources = files(
  'adapt/cache_model.c', 'adapt/controller.c', 'adapt/copy_cost.c',
  'backend/backend.c', 'backend/native/pages.c', 'backend/probe.c', 'backend/readout/fit.c',
  'backend/results.c', 'backend/scalar/algebra.c', 'backend/scalar/scalar.c',
  'backend/vector/own.c', 'backend/vector/plan.c', 'backend/vector/share.c',
  'base/error.c', 'base/input.c', 'base/number.c', 'base/replace.c', 'base/stored.c',
  'base/version.c',
  'cache/arena.c', 'cache/memo.c', 'cache/trace.c',
  'data/annotate.c', 'data/categories.c', 'data/cell.c', 'data/columns.c', 'data/labels.c', 'data/layout.c', 'data/make.c',
  'data/match.c', 'data/notes.c', 'data/read.c', 'data/records.c', 'data/roles.c', 'data/rows.c',
  'data/sample.c', 'data/summary.c', 'data/table.c',
  'eval/adapt.c', 'eval/admit.c', 'eval/engine.c', 'eval/evaluator.c', 'eval/generation.c',
  'eval/interpret.c', 'eval/machine.c', 'eval/schedule.c', 'eval/speculation.c', 'eval/stages.c', 'eval/submit.c',
  'eval/programs.c', 'eval/trace_row.c', 'eval/work.c',
  'evolve/breeding.c', 'evolve/migration.c', 'evolve/ranking.c', 'evolve/ranks.c', 'evolve/setup.c',
  'evolve/checkpoint.c', 'evolve/choice.c', 'evolve/front.c', 'evolve/generation.c',
  'evolve/growth.c', 'evolve/modelling.c', 'evolve/parameters.c', 'evolve/problem.c',
  'evolve/resume.c', 'evolve/run.c', 'evolve/selection.c', 'evolve/terms.c', 'evolve/tree.c',
  'evolve/variation.c', 'evolve/workshop.c',
  'model/emit.c', 'model/file.c', 'model/formula.c', 'model/model.c', 'model/predict.c',
  'model/scorer.c', 'model/translate.c',
  'model/export/c.c', 'model/export/dot.c', 'model/export/export.c', 'model/export/latex.c',
  'model/export/printer.c', 'model/export/program.c', 'model/export/python.c',
  'model/export/sympy.c', 'model/export/text.c',
  'pool/barrier.c', 'pool/cgroup.c', 'pool/pool.c', 'pool/region.c', 'pool/topology.c',
  'program/instruction.c', 'program/liveness.c', 'program/operators.c', 'program/parse.c',
  'program/print.c',
  'settings/extend.c', 'settings/settings.c', 'settings/table.c', 'settings/value.c',
)
if host_machine.cpu_family() == 'x86_64'
  library_sources += files('backend/native/fragment.c', 'backend/native/native.c', 'backend/native/uses.c')
endif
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
  files(
    'report/chart.c', 'report/compare.c', 'report/html.c', 'report/json.c', 'report/profile_html.c',
    'report/profile_json.c', 'report/profile_text.c', 'report/run.c', 'report/run_html.c',
    'report/suite.c', 'report/terminal.c', 'report/tune.c',
    'study/bandwidth.c', 'study/churn.c', 'study/contest.c', 'study/figure.c', 'study/kernels.c',
    'study/lifetimes.c', 'study/scaling.c',
    'study/memory.c', 'study/profile.c', 'study/race.c', 'study/replica.c', 'study/statistics.c',
    'study/thesis.c', 'study/timings.c', 'study/troupe.c', 'study/tune.c', 'study/verdict.c',
    'study/verify.c',
  ),
  include_directories: includes,
  dependencies: libraries,
)
tools = declare_dependency(
  include_directories: includes,
  link_with: [tools_library, static_lineal],
  dependencies: libraries + [causal_static],
)

command_sources = files(
  'cli/bench.c', 'cli/compare.c', 'cli/config.c', 'cli/eval.c', 'cli/evolving.c', 'cli/export.c',
  'cli/flags.c', 'cli/json_memory.c',
  'cli/output.c', 'cli/predict.c', 'cli/profile.c', 'cli/progress.c',
  'cli/run.c', 'cli/topology.c', 'cli/trace.c', 'cli/tune.c', 'cli/workload.c',
)
