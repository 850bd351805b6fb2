library_sources += files('algebra.c', 'fit.c', 'fitter.c')
vector_sources += files('algebra.c')
