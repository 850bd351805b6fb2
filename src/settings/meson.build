library_sources += files('extend.c', 'settings.c', 'table.c', 'value.c')
