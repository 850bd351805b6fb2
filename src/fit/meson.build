per_isa = files('algebra.c', 'factor.c', 'screen.c')
vector_sources += per_isa
library_sources += per_isa
library_sources += files(
  'converge.c', 'covariance.c', 'fitter.c', 'gram.c', 'groups.c',
  'least_squares.c', 'leave_out.c', 'linear.c', 'logistic.c', 'noise.c',
  'parameters.c', 'snap.c', 'starts.c', 'terms.c', 'thresholds.c',
)
