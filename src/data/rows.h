/* Turning the records of a file into the rows of a table. */
#pragma once

#include "base/phrase.h"
#include "data/builder.h"

/* Start from zero, with the first field set, and call rows_begin once the builder has begun. */
typedef struct {
    Builder *builder;

    int64_t task;        /* AUTO until rows_finish, for a target of numbers that could be classes */
    size_t weightless;   /* rows left out for a weight of 0 */
    double first_weight; /* or error bar, as the file has it */
} Rows;

typedef struct {
    const Record *record;
    const double *numbers; /* by the file's column, where they have been read; otherwise NaN */
    bool is_total;         /* it then has no target, and its label is no value */
} Row;

void rows_begin(Rows *rows);

lineal_status rows_add(Rows *rows, const Row *row, lineal_error *error);

/* Settles the task, numbers the classes in sorted order, and finishes the builder. The table's
 * notes start with `notes`. */
lineal_status rows_finish(Rows *rows, Phrase notes, lineal_error *error);

/* ---- labels.c ---- */

/* The index of the same text or else the same number, such as 1.0 for 1; `count` if there is none.
 */
size_t labels_find(char *const *labels, size_t count, const char *label);

/* Sorts the table's labels, by value if all are numbers and by bytes otherwise. */
void labels_sort(lineal_table *table);
