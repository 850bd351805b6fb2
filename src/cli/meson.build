command_sources = files(
  'bench.c', 'compare.c', 'config.c', 'eval.c', 'evolving.c', 'export.c', 'files.c', 'flags.c',
  'history.c', 'json_memory.c', 'model.c', 'notices.c', 'output.c', 'predict.c', 'profile.c', 'progress.c',
  'render.c', 'replay.c', 'run.c', 'topology.c', 'trace.c', 'tune.c', 'warnings.c', 'whatif.c',
  'workload.c',
)
