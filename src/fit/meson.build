per_isa = files('algebra.c', 'factor.c', 'screen.c')
vector_sources += per_isa
library_sources += per_isa
library_sources += files(
  'fitter.c', 'gram.c', 'least_squares.c', 'leave_out.c', 'linear.c', 'logistic.c', 'noise.c',
  'parameters.c', 'snap.c', 'terms.c', 'thresholds.c',
)
