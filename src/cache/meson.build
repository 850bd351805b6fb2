library_sources += files('arena.c', 'copy_cost.c', 'memo.c', 'trace.c')
