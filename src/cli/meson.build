command_sources = files(
  'bench.c', 'compare.c', 'config.c', 'eval.c', 'evolving.c', 'export.c', 'flags.c',
  'json_memory.c', 'output.c', 'predict.c', 'profile.c', 'progress.c', 'run.c', 'topology.c',
  'trace.c', 'tune.c', 'workload.c',
)
