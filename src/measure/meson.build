library_sources += files(
  'advice.c', 'bandwidth.c', 'elimination.c', 'forecast.c', 'held_out.c', 'profile.c', 'replica.c',
  'scheduling.c', 'statistics.c', 'study.c', 'transfer.c', 'tune.c', 'verify.c',
)
tools_sources += files(
  'churn.c', 'commands.c', 'kernels.c', 'lifetimes.c', 'memory.c', 'repeats.c', 'scaling.c',
  'standard.c', 'suite.c', 'thesis.c', 'timings.c',
)
