/* The forms that a model is written in. */
#pragma once

#include "model/export/printer.h"

typedef void Export(const Printer *printer);

Export export_c, export_python, export_sympy, export_latex, export_mathml, export_text, export_line,
    export_dot;
extern const Dialect c_dialect, python_dialect, sympy_dialect, latex_dialect, mathml_dialect,
    text_dialect;

lineal_status export_program(const lineal_model *model, FILE *stream, lineal_error *error);

/* For export_python: its imports and all that reads X, and the lines that give each feature. */
Export python_print_readers, python_print_inputs;
