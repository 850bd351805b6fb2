library_sources += files(
  'destination.c', 'distributions.c', 'error.c', 'input.c', 'median.c', 'number.c', 'phrase.c', 'replace.c',
  'stored.c', 'text.c', 'version.c',
)
