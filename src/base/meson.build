library_sources += files(
  'destination.c', 'error.c', 'input.c', 'number.c', 'phrase.c', 'replace.c', 'stored.c', 'text.c',
  'version.c',
)
