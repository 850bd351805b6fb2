/* The forms that a model is written in. */
#pragma once

#include "model/export/printer.h"

typedef void Export(const Printer *printer);

Export export_c, export_python, export_sympy, export_latex, export_mathml, export_text, export_line,
    export_dot;
extern const Dialect c_dialect, python_dialect, sympy_dialect, latex_dialect, mathml_dialect,
    text_dialect;

lineal_status export_program(const lineal_model *model, FILE *stream, lineal_error *error);

/* ---- groups.c. They print nothing for a model without groups. ---- */

/* Those that are columns of the table, and not constants of its groups. */
size_t own_features(const Printer *printer);

/* "V, K by sample", between these. */
void print_group_list(const Printer *printer, const char *before, const char *after);

/* For each group: `before`, its label unless `label` is NULL, `between`, the constants that the
 * formula reads, and `after`. */
void print_group_table(const Printer *printer, void (*label)(FILE *, const char *),
                       const char *before, const char *between, const char *after);

/* For export_python: its imports and all that reads X, and the lines that give each feature. */
Export python_print_readers, python_print_inputs;
