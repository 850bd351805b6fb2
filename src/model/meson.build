library_sources += files(
  'constants.c', 'domain.c', 'export/mathml.c', 'front_file.c',
  'emit.c', 'export/c.c', 'export/dot.c', 'export/export.c', 'export/latex.c', 'export/notation.c',
  'export/printer.c',
  'export/program.c', 'export/python.c', 'export/python_input.c', 'export/rounding.c',
  'export/sympy.c', 'export/text.c', 'file.c', 'formula.c', 'front.c', 'interval.c', 'model.c',
  'predict.c', 'scorer.c', 'translate.c', 'writer.c',
)
