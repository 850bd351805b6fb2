library_sources += files(
  'classes.c', 'constants.c', 'equation.c', 'equation_file.c', 'estimates.c', 'estimates_file.c', 'file.c',
  'front.c', 'front_file.c', 'intervals.c', 'model.c', 'predict.c', 'scorer.c', 'units.c', 'export/groups.c',
  'export/c.c', 'export/dot.c', 'export/export.c', 'export/latex.c', 'export/mathml.c', 'export/notation.c',
  'export/printer.c', 'export/program.c', 'export/python.c', 'export/python_input.c', 'export/rounding.c',
  'export/sympy.c', 'export/text.c',
)

# The Python that exports carry, as C strings. In an export the two files are one module.
python_sources = configuration_data()
foreach name : ['input', 'dates']
  text = import('fs').read('export/python_@0@.py'.format(name))
  text = text.replace('from python_input import _is_gap, _text\n', '')
  text = text.replace('\\', '\\\\').replace('?', '\\?').replace('\n', '\\n')
  python_sources.set_quoted('PYTHON_' + name.to_upper(), text)
endforeach
configure_file(output: 'python_sources.h', configuration: python_sources)
