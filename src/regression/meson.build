library_sources += files('findings.c', 'fit.c', 'formula.c', 'request.c', 'rows.c', 'search.c', 'solve.c')
