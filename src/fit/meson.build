per_isa = files('algebra.c', 'derivatives.c', 'factor.c', 'screen.c')
vector_sources += per_isa
library_sources += per_isa
library_sources += files('discriminant.c', 'fit.c', 'fitter.c', 'gram.c', 'leave_out.c')
library_sources += files('eigen.c', 'logistic.c', 'ridge.c', 'snap.c', 'solver.c', 'terms.c')
