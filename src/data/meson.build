libraries += [dependency('libutf8proc'), dependency('zlib')]

library_sources += files(
  'annotate.c', 'builder.c', 'categories.c', 'cell.c', 'columns.c', 'date.c', 'frame.c', 'labels.c',
  'layout.c', 'make.c', 'match.c', 'notes.c', 'programs.c', 'read.c', 'records.c', 'roles.c',
  'rows.c', 'sample.c', 'summary.c', 'table.c', 'times.c', 'truth.c', 'unicode.c',
)
