library_sources += files('algebra.c', 'fit.c')
vector_sources += files('algebra.c')
