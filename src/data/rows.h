/* Turning the records of a file into the rows of a table. */
#pragma once

#include "data/builder.h"

/* Start from zero, with the first two fields set, and call rows_begin once the builder has begun.
 */
typedef struct {
    Builder *builder;
    const Layout *layout;

    int64_t task; /* AUTO until rows_finish, for a target of numbers that could be classes */
    size_t totals, comments; /* lines of them among the rows, left out */
    size_t blank_lines;      /* since the last row */
    size_t weightless;       /* rows left out for a weight of 0 */
    double first_weight;     /* or error bar, as the file has it */
} Rows;

void rows_begin(Rows *rows);

/* A RecordSink for Rows. */
lineal_status rows_add(const Record *record, void *rows, lineal_error *error);

/* Settles the task, numbers the classes in sorted order, and finishes the builder. */
lineal_status rows_finish(Rows *rows, lineal_error *error);
