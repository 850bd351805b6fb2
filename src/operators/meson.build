library_sources += files('angles.c', 'table.c')
