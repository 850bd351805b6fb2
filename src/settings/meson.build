library_sources += files('extend.c', 'notices.c', 'settings.c', 'table.c', 'value.c')
