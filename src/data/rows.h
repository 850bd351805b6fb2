/* Turning the records of a file into the rows of a table. */
#pragma once

#include "data/roles.h"
#include "data/table.h"

/* Start from zero, with the first four fields set and the table named. */
typedef struct {
    lineal_table *table;
    const Layout *layout;
    const Roles *roles;
    int64_t task; /* AUTO until rows_finish, for a target of numbers that could be classes */
    size_t capacity;
} RowBuilder;

/* A RecordSink for a RowBuilder. */
lineal_status rows_add(const Record *record, void *builder, lineal_error *error);

/* Settles the task, and numbers the classes in sorted order. */
void rows_finish(RowBuilder *builder);

/* Names and labels end up in JSON and HTML, so they must be UTF-8. */
lineal_status check_utf8(const char *text, lineal_error *error);
