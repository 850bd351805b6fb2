library_sources += files('arena.c', 'copy_cost.c', 'memo.c', 'terms.c', 'trace.c')
