library_sources += files('instruction.c', 'liveness.c', 'parse.c', 'print.c', 'programs.c', 'tree.c', 'tree_functions.c', 'tree_names.c')
