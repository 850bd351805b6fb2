/* Models: an expression in the table's own units and in double, with all that is needed to apply it
 * to other rows. A model never changes once made. NULL arguments are treated as in table.h. */
#ifndef LINEAL_MODEL_H
#define LINEAL_MODEL_H

#include "program.h"
#include "table.h"
#include <stdbool.h>

typedef struct lineal_model lineal_model;

typedef struct lineal_score {
    size_t rows; /* that have a target */
    double loss; /* infinity if not finite */
    /* R squared, which for a constant target is 1 if it is met and else 0; or accuracy, which under
     * the balanced loss is the mean of the classes' accuracies. */
    double score;
    size_t not_finite; /* rows on which an output is not finite */
} lineal_score;

typedef enum lineal_origin {
    LINEAL_SEARCHED,
    LINEAL_BASELINE,       /* a constant, or the commonest class */
    LINEAL_LINEAR,         /* ridge or logistic regression on all features */
    LINEAL_EXTENDED_LINEAR /* the same, with the terms that the search found as further features */
} lineal_origin;

/* A model that has a lower search loss than all smaller ones, or that was chosen. */
typedef struct lineal_candidate {
    size_t size; /* as lineal_model_size */
    int64_t generation;
    double search_loss;
    lineal_score validation; /* of a fit without those rows; 0 rows if there are none to spare */
    lineal_score train;      /* on the rows that it was fitted to; 0 rows in plain LGP */
    lineal_origin origin;
    bool regular; /* shown to have no pole or overflow among the rows; plain LGP is not checked */
} lineal_candidate;

typedef struct lineal_front {
    size_t count;
    const lineal_candidate *const *candidates; /* smallest first; plain LGP has only its best */
    size_t chosen;
    size_t search_rows, validation_rows;
    const char *notes; /* on the choice, a line each; "Warning: " starts the weightier ones */
} lineal_front;

#define LINEAL_CHOSEN SIZE_MAX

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

/* Its operations, a repeated part counting once; 1 at least. */
LINEAL_API size_t lineal_model_size(const lineal_model *model);

/* The front of the run that made it, without notes once it has been saved. It is empty in a model
 * file that has none. */
LINEAL_API const lineal_front *lineal_model_front(const lineal_model *model);

/* Makes a model of another candidate in that front, counted from 0, or of LINEAL_CHOSEN. Fails with
 * LINEAL_BAD_SETTING if there is no such candidate. */
LINEAL_API lineal_status lineal_model_pick(const lineal_model *model, size_t candidate,
                                           lineal_model **picked, lineal_error *error);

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

/* Writes the ends of an interval for each row, which holds the formula's true value with the
 * probability `level`, or `with_noise` a new measurement. That has the row's error bar or weight if
 * the table has them, and otherwise a usual one. Fails with LINEAL_BAD_SETTING for a model that
 * lacks the errors of its constants, and otherwise as lineal_model_predict does. */
LINEAL_API lineal_status lineal_model_intervals(const lineal_model *model,
                                                const lineal_table *table, double level,
                                                bool with_noise, double *lows, double *highs,
                                                lineal_error *error);

/* The rows on which a feature that the model reads lies outside its range in training. */
LINEAL_API size_t lineal_model_rows_outside(const lineal_model *model, const lineal_table *table);

typedef struct lineal_constant {
    double value;          /* as the formula shows it; one that is subtracted is positive */
    double standard_error; /* NaN if other constants can make up for it, or no row is left over */
} lineal_constant;

enum { LINEAL_MAX_CONSTANTS = 64 };

/* Writes up to LINEAL_MAX_CONSTANTS, with the errors that least squares on the training table gives
 * if the formula's shape is right. They allow for exponents that may have been rounded. There are
 * none for classes or groups, or for a formula that has more. Fails as lineal_model_predict does.
 */
LINEAL_API lineal_status lineal_model_constants(const lineal_model *model,
                                                const lineal_table *table,
                                                lineal_constant *constants, size_t *count,
                                                lineal_error *error);

/* `form` is "program", "c", "python", "sympy", "latex", "mathml", "dot", "text", "line" or "json".
 * The caller frees the text with free. Fails with LINEAL_BAD_SETTING for another form, and with
 * LINEAL_BAD_DATA for a "program" that could not give the model's predictions in float32. */
LINEAL_API lineal_status lineal_model_export(const lineal_model *model, const char *form,
                                             char **text, lineal_error *error);

/* The same for a line that says why that export cannot agree with lineal_model_predict: the formula
 * magnifies the last bits, in which other libraries' exp or sin differ. Empty if it can agree. */
LINEAL_API lineal_status lineal_model_export_warning(const lineal_model *model, const char *form,
                                                     char **text, lineal_error *error);

#endif
