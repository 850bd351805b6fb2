library_sources += files('arrange.c', 'expression.c', 'parse.c', 'simplify.c', 'write.c')
