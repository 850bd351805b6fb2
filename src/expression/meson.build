library_sources += files(
  'arrange.c', 'bounds.c', 'derive.c', 'evaluation.c', 'expression.c', 'fold.c', 'parse.c', 'parts.c', 'places.c',
  'monotone.c', 'program.c', 'simplify.c', 'unit_names.c', 'units.c',
)
