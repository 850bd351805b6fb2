library_sources += files(
  'annotate.c', 'categories.c', 'cell.c', 'columns.c', 'labels.c', 'layout.c', 'make.c', 'match.c',
  'notes.c', 'programs.c', 'read.c', 'records.c', 'roles.c', 'rows.c', 'sample.c', 'summary.c',
  'table.c',
)
