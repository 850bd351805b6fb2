/* Tables: float32 features and one target a row. A table must not change once
 * anything else has been made from it. A NULL where none is allowed fails with LINEAL_BAD_SETTING,
 * and a call without a status then gives 0 or NULL. */
#ifndef LINEAL_TABLE_H
#define LINEAL_TABLE_H

#include "settings.h"
#include <stdint.h>

enum { LINEAL_MAX_ROWS = 2000000000, LINEAL_MAX_COLUMNS = 100000, LINEAL_MAX_LINE_BYTES = 2000000 };

typedef struct lineal_table lineal_table;

/* What a table lacked. The parts of a split table each repeat the counts of the whole. */
typedef struct lineal_table_gaps {
    size_t missing_cells;       /* in features: a number takes the median, a text has no category */
    size_t other_categories;    /* cells whose text has no feature, being rare or unseen */
    size_t rows_without_target; /* left out, except from a table read for predictions */
} lineal_table_gaps;

/* Reads delimited UTF-8 text, plain or gzipped, under the LINEAL_GROUP_TABLE settings. "-" is
 * standard input, which is read through its descriptor. Unless `like` is NULL, the result has its
 * task, features and class numbers, so that it can test what `like` trained. Fails with
 * LINEAL_SYSTEM, LINEAL_BAD_DATA or LINEAL_BAD_SETTING. */
LINEAL_API lineal_status lineal_table_read(const char *path, const lineal_settings *settings,
                                           const lineal_table *like, lineal_table **table,
                                           lineal_error *error);

/* Copies `values`, which holds one row after another, and `targets`, or zeros for NULL. With
 * `classes` 0 the targets are finite numbers; otherwise they are class numbers from 0. A NaN in
 * `values` is a missing value. Fails with LINEAL_BAD_DATA. */
LINEAL_API lineal_status lineal_table_create(const float *values, const float *targets, size_t rows,
                                             size_t features, size_t classes, lineal_table **table,
                                             lineal_error *error);

/* The same from doubles, so that values such as times in seconds keep their digits. */
LINEAL_API lineal_status lineal_table_create_double(const double *values, const double *targets,
                                                    size_t rows, size_t features, size_t classes,
                                                    lineal_table **table, lineal_error *error);

typedef enum lineal_column_type {
    LINEAL_NUMBERS,
    LINEAL_TIMES,     /* seconds since 1970-01-01 in UTC */
    LINEAL_DURATIONS, /* seconds; also a time of day */
    LINEAL_TEXTS,     /* categories, unless they are dates, or numbers with a word for a gap */
    LINEAL_CATEGORIES /* texts that are categories whatever they look like */
} lineal_column_type;

/* Has a value for each row: in `texts` for the last two types, and otherwise in `numbers`. NaN and
 * NULL are missing values. */
typedef struct lineal_column {
    const char *name; /* may be NULL */
    lineal_column_type type;
    const double *numbers;
    const char *const *texts; /* UTF-8 */
} lineal_column;

/* Copies `count` columns, of which the last is the target: numbers as for lineal_table_create, or
 * times. Texts, dates and gaps become features as they do in a file, and the table's notes say how.
 * Of the settings, only "dates" matters. Fails with LINEAL_BAD_DATA. */
LINEAL_API lineal_status lineal_table_from_columns(const lineal_column *columns, size_t count,
                                                   size_t rows, size_t classes,
                                                   const lineal_settings *settings,
                                                   lineal_table **table, lineal_error *error);

/* Labels a class, in UTF-8. */
LINEAL_API lineal_status lineal_table_set_label(lineal_table *table, size_t class_number,
                                                const char *label, lineal_error *error);

/* Copies a positive weight for each row. Losses and scores are then weighted means. */
LINEAL_API lineal_status lineal_table_set_weights(lineal_table *table, const float *weights,
                                                  lineal_error *error);

/* The same for the targets' error bars, as --sigma gives them. */
LINEAL_API lineal_status lineal_table_set_error_bars(lineal_table *table, const double *sigmas,
                                                     lineal_error *error);

/* Puts the rows into groups, as --by does. The feature holds each row's group, counted from 0, and
 * `labels` are their different names, in UTF-8. Rows to predict must give that column as texts. */
LINEAL_API lineal_status lineal_table_set_groups(lineal_table *table, size_t feature,
                                                 const char *const *labels, size_t count,
                                                 lineal_error *error);

/* Replaces the targets of a table without classes by `outputs` for each row, one row after another.
 * An evaluator then compares each with an output register of its own, and a row's loss is the mean
 * over them. Nothing else takes a table with more than one. */
LINEAL_API lineal_status lineal_table_set_targets(lineal_table *table, const float *targets,
                                                  size_t outputs, lineal_error *error);

/* A regression problem that depends on its shape alone: features uniform in [-1, 1), and
 * y = f1 * f2 + f3 * f4 * f5 - f1 + 0.5, feature numbers wrapping around. */
LINEAL_API lineal_status lineal_table_generate(size_t rows, size_t features, lineal_table **table,
                                               lineal_error *error);

/* Deals the rows at random into two new tables, `fraction` of them to `held_out`. Fails with
 * LINEAL_BAD_SETTING if either would be empty. */
LINEAL_API lineal_status lineal_table_split(const lineal_table *table, double fraction,
                                            uint64_t seed, lineal_table **kept,
                                            lineal_table **held_out, lineal_error *error);

LINEAL_API void lineal_table_destroy(lineal_table *table);

LINEAL_API size_t lineal_table_rows(const lineal_table *table);
LINEAL_API size_t lineal_table_features(const lineal_table *table);
/* 0 for regression. */
LINEAL_API size_t lineal_table_classes(const lineal_table *table);
/* Names count from 0, and are NULL out of range. Labels are in sorted order. */
LINEAL_API const char *lineal_table_feature_name(const lineal_table *table, size_t feature);
LINEAL_API const char *lineal_table_label(const lineal_table *table, size_t class_number);
LINEAL_API const char *lineal_table_target_name(const lineal_table *table);
/* Where the table came from: for a file, how it was read and what was left out. */
LINEAL_API const char *lineal_table_origin(const lineal_table *table);

/* A line for each thing that reading had to settle: missing values, text columns, columns left out.
 * Each ends in a newline, and there may be none. One that starts with "Warning: " doubts
 * that the table is what was meant. */
LINEAL_API const char *lineal_table_notes(const lineal_table *table);
LINEAL_API const lineal_table_gaps *lineal_table_gap_counts(const lineal_table *table);

#endif
