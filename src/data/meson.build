libraries += [dependency('libutf8proc'), dependency('zlib')]

library_sources += files(
  'annotate.c', 'body.c', 'builder.c', 'categories.c', 'cell.c', 'columns.c', 'date.c', 'frame.c',
  'groups.c', 'labels.c', 'layout.c', 'make.c', 'marks.c', 'match.c', 'notes.c', 'numbering.c', 'programs.c',
  'read.c', 'records.c', 'roles.c', 'rows.c', 'sample.c', 'source.c', 'summary.c', 'table.c',
  'times.c', 'totals.c', 'truth.c', 'unicode.c',
)
