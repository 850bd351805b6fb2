library_sources += files('error.c', 'input.c', 'number.c', 'phrase.c', 'replace.c', 'stored.c', 'version.c')
