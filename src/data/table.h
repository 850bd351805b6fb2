/* Tables as the library holds them: a float array for each column. */
#pragma once

#include "base/float_mode.h"
#include "data/date.h"
#include <lineal/table.h>
#include <math.h>
#include <stdbool.h>

/* The class number of a row that no program can get right. */
#define NO_CLASS (-1.0F)

/* Where a feature or the target comes from, and what its values are like. */
typedef struct {
    char *source;    /* the name of the file's column */
    size_t position; /* of that column, from 0 */
    char *category;  /* the feature is 1 where the cell is this text, else 0; NULL for a number */
    TimeScale time;  /* of kind TIME_NONE unless its cells were dates or times */
    double least, most; /* of the values; `most` is NaN in a model that does not say */
    double spread;      /* the distance between the quartiles, or if that is 0 the ends */
    double fill;        /* stands in for a missing number */
    double offset;      /* near all values if they lie close together far from 0; otherwise 0 */
    double *exact;      /* each value as it was given; NULL if float32 holds them all */
    size_t missing;     /* cells */
    bool optional;      /* a table like this one need not have the column */
} ColumnInfo;

/* Owns everything that it points to. No value is denormal, and a missing one is NaN. */
struct lineal_table {
    size_t rows, features, classes;
    size_t inputs;    /* the first features, one for each column; further categories follow them */
    float **columns;  /* the features, then the target */
    char **names;     /* likewise */
    ColumnInfo *info; /* likewise */
    char **labels;    /* room for LINEAL_MAX_REGISTERS */
    float *weights;   /* positive; NULL for equal ones */
    double weight_unit; /* times those: the weights as given, or 1 over the error bars' squares */
    bool has_error_bars;
    char *weighing; /* the name of their column, or NULL */
    char **groups;  /* of --by; NULL if the rows are in none */
    size_t group_count, group_feature;
    uint32_t *lines;     /* by row, where it is in its file; NULL if there is none */
    size_t more_targets; /* after the first, for an evaluator with several outputs */
    float *more_columns; /* theirs, one after another */
    char *origin, *notes;
    size_t width;  /* columns in the file */
    bool named;    /* the names come from a header */
    bool verbatim; /* categories and labels are compared byte for byte */
    lineal_table_gaps gaps;
};

typedef struct {
    size_t first, count;
} Span;

/* The features of an input's categories after its first. */
Span table_further(const lineal_table *table, size_t input);

bool table_has_category(const lineal_table *table, size_t input, const char *text);

/* The input that a feature comes from. */
size_t table_input_of(const lineal_table *table, size_t feature);

static inline const float *table_targets(const lineal_table *table) {
    return table->columns[table->features];
}

/* Of the features, and then of all the targets. */
static inline size_t table_value_count(const lineal_table *table) {
    return table->features + 1 + table->more_targets;
}

static inline float table_weight(const lineal_table *table, size_t row) {
    return table->weights ? table->weights[row] : 1;
}

/* As the user gave it, or 1 over the square of the row's error bar. */
static inline double table_given_weight(const lineal_table *table, size_t row) {
    return table->weights ? table->weights[row] * table->weight_unit : 1;
}

static inline size_t table_group(const lineal_table *table, size_t row) {
    return table->groups ? (size_t)table->columns[table->group_feature][row] : 0;
}

/* Says that a feature holds the numbers of these groups (groups.c). False without memory. */
bool table_add_groups(lineal_table *table, size_t feature, const char *const *labels, size_t count);
void table_drop_groups(lineal_table *table);

/* A new table of a group's rows, or with SIZE_MAX of all rows. Its rows are in no groups, and the
 * feature that held them is 0 throughout (make.c). */
lineal_status table_of_group(const lineal_table *table, size_t group, lineal_table **part,
                             lineal_error *error);

/* The feature with this name, or else the only one that differs in case, or that of the column with
 * this number. The target is feature number `features`. Fails with a message that starts with
 * `flag`. */
lineal_status table_find_column(const lineal_table *table, const char *flag, const char *name,
                                size_t *column, lineal_error *error);

/* Errors beyond this count less than their squares in Huber's loss. */
static inline float huber_threshold(const lineal_table *table) {
    return fmaxf((float)(table->info[table->features].spread / 10), 1e-18F);
}

/* As a program sees it. */
static inline float table_value(const lineal_table *table, size_t column, size_t row) {
    if (column > table->features)
        return table->more_columns[(column - table->features - 1) * table->rows + row];
    float value = table->columns[column][row];
    return isnan(value) ? (float)table->info[column].fill : value;
}

/* With the digits that it was given with; NaN if it is missing. */
static inline double table_exact(const lineal_table *table, size_t column, size_t row) {
    const double *exact = table->info[column].exact;
    return exact ? exact[row] : table->columns[column][row];
}

/* Gives a column exact values, from the next table_reserve on. False without memory. */
bool table_keep_exact(lineal_table *table, size_t column);

/* Whether values in this range need an offset, for float32 to tell them apart. */
static inline bool lie_far_out(double least, double most) {
    return 64 * (most - least) < fabs(least + most);
}

/* A table without rows, names or labels; NULL without memory. */
lineal_table *table_new(size_t features);

/* A table without rows that is described as `table` is, as far as its first `features` features
 * and its target go; NULL without memory. */
lineal_table *table_new_like(const lineal_table *table, size_t features);

/* The same with all its features, and so many more that are yet to be described. */
lineal_table *table_new_wider(const lineal_table *table, size_t more);

/* Fails if a table of this size passes a limit, or the memory that the process may use. */
lineal_status table_check_size(size_t rows, size_t features, lineal_error *error);

/* Fails unless there is a table, with rows, and a target on each of them. */
lineal_status table_check_trainable(const lineal_table *table, lineal_error *error);

/* Fails unless every value is 0 or 1, and all rows count the same. */
lineal_status table_check_boolean(const lineal_table *table, lineal_error *error);

/* Whether its columns have two values each, in every combination, so that no other row can come.
 */
bool is_truth_table(const lineal_table *table);

/* For what a caller gives: the number of classes, and one row's target. */
lineal_status table_check_classes(size_t classes, lineal_error *error);
lineal_status table_check_target(double target, size_t row, size_t classes, lineal_error *error);

/* Makes room for `rows` in every column, and in the exact values that there are. */
bool table_reserve(lineal_table *table, size_t rows);

/* Replaces *text with newly allocated text. */
bool table_print(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Names a column after its source and its category, which may be NULL. */
bool table_describe(lineal_table *table, size_t column, const char *source, const char *category);

/* Hands over `table` if `status` is LINEAL_OK, and destroys it otherwise. */
lineal_status table_deliver(lineal_table *table, lineal_status status, lineal_table **result);

/* Finds each numeric column's fill and offset from its rows. False without memory. */
bool table_summarise(lineal_table *table);

/* The greatest power of ten that is at most a positive `value`. */
double power_of_ten_below(double value);

/* A new table of the rows whose class number is below `classes`. */
lineal_status table_first_classes(const lineal_table *table, size_t classes, lineal_table **part,
                                  lineal_error *error);

/* As lineal_table_read. With `all_rows`, which needs `like`, the target may be absent or anything
 * at all, and is NaN where it cannot be read. */
lineal_status table_read(const char *path, const lineal_settings *settings,
                         const lineal_table *like, bool all_rows, lineal_table **table,
                         lineal_error *error);

/* As lineal_table_from_columns. With `like`, the rows are to be predicted and have no target. */
lineal_status table_from_columns(const lineal_column *columns, size_t count, size_t rows,
                                 size_t classes, const lineal_settings *settings,
                                 const lineal_table *like, lineal_table **table,
                                 lineal_error *error);
