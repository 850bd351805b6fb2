tools_sources += files(
  'bandwidth.c', 'churn.c', 'contest.c', 'figure.c', 'kernels.c', 'lifetimes.c', 'memory.c',
  'profile.c', 'race.c', 'replica.c', 'scaling.c', 'statistics.c', 'thesis.c', 'timings.c',
  'troupe.c', 'tune.c', 'verdict.c', 'verify.c',
)
