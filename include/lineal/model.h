/* Models: a program in the table's own units, with all that is needed to apply it to other rows. A
 * model never changes once made. NULL arguments are treated as in table.h. */
#ifndef LINEAL_MODEL_H
#define LINEAL_MODEL_H

#include "program.h"
#include "table.h"

typedef struct lineal_model lineal_model;

typedef struct lineal_score {
    size_t rows;       /* that have a target */
    double loss;       /* infinity if not finite */
    double score;      /* accuracy or R squared; for a constant target, 1 if it is met and else 0 */
    size_t not_finite; /* rows on which an output is not finite */
} lineal_score;

LINEAL_API void lineal_model_destroy(lineal_model *model);

/* Replaces the file in one step, or else leaves it as it was. Fails with LINEAL_SYSTEM. */
LINEAL_API lineal_status lineal_model_save(const lineal_model *model, const char *path,
                                           lineal_error *error);

/* "-" is standard input. `settings` matters only for the caller's own operators. Fails with
 * LINEAL_SYSTEM or LINEAL_BAD_DATA. */
LINEAL_API lineal_status lineal_model_read(const char *path, const lineal_settings *settings,
                                           lineal_model **model, lineal_error *error);

/* The same for the text that lineal_model_export gives as "json". */
LINEAL_API lineal_status lineal_model_parse(const char *text, const lineal_settings *settings,
                                            lineal_model **model, lineal_error *error);

/* A table without rows that names the model's features, target and classes. */
LINEAL_API const lineal_table *lineal_model_columns(const lineal_model *model);

/* Instructions in its program. */
LINEAL_API size_t lineal_model_size(const lineal_model *model);

/* Reads rows to predict, as lineal_table_read does. Every row is kept, and the file needs neither
 * the target nor the columns that the model does not use. */
LINEAL_API lineal_status lineal_model_read_table(const lineal_model *model, const char *path,
                                                 const lineal_settings *settings,
                                                 lineal_table **table, lineal_error *error);

/* The same from typed columns: all those of the training table but the target, in their order. A
 * column that held text must be given as texts, and any other may be. Names do not matter. */
LINEAL_API lineal_status lineal_model_table_from_columns(const lineal_model *model,
                                                         const lineal_column *columns, size_t count,
                                                         size_t rows,
                                                         const lineal_settings *settings,
                                                         lineal_table **table, lineal_error *error);

/* Each of these is NULL or receives:
 *   predictions[row]              the value, or the number of the class
 *   outputs[row * classes + k]    for classes, the output for class k
 *   score                         over the rows that have a target
 * Fails with LINEAL_BAD_DATA unless the table has the model's number of features, and of classes if
 * there is a score to give. */
LINEAL_API lineal_status lineal_model_predict(const lineal_model *model, const lineal_table *table,
                                              double *predictions, float *outputs,
                                              lineal_score *score, lineal_error *error);

/* `form` is "program", "c", "python", "sympy", "latex", "dot", "text" or "json". The caller frees
 * the text with free. Fails with LINEAL_BAD_SETTING for another form. */
LINEAL_API lineal_status lineal_model_export(const lineal_model *model, const char *form,
                                             char **text, lineal_error *error);

/* The same for a line that says why that export cannot agree with lineal_model_predict: the formula
 * magnifies the last bits, in which other libraries' exp or sin differ. Empty if it can agree. */
LINEAL_API lineal_status lineal_model_export_warning(const lineal_model *model, const char *form,
                                                     char **text, lineal_error *error);

#endif
