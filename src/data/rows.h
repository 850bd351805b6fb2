/* Turning the records of a file into the rows of a table. */
#pragma once

#include "data/roles.h"
#include <jansson.h>

/* What has been seen of one column so far. */
typedef struct {
    double least, most;
    json_t
        *codes; /* each text's number, which stands in the table for now; NULL before the first */
    bool too_many; /* texts to keep them */
} Seen;

/* Start from zero, with the first group of fields set and a table of one feature for each input. */
typedef struct {
    lineal_table *table;
    const lineal_table *like; /* may be NULL */
    const Layout *layout;
    Roles *roles;
    int64_t task;  /* AUTO until rows_finish, for a target of numbers that could be classes */
    bool all_rows; /* those without a target too */

    Seen *seen; /* as roles->list */
    size_t capacity;
    size_t totals; /* rows of them, left out */
} RowBuilder;

/* False without memory. Call rows_clear in either case. */
bool rows_begin(RowBuilder *builder);
void rows_clear(RowBuilder *builder);

/* A RecordSink for a RowBuilder. */
lineal_status rows_add(const Record *record, void *builder, lineal_error *error);

/* Settles the task, and numbers the classes in sorted order. */
void rows_finish(RowBuilder *builder);

/* Names and labels end up in JSON and HTML, so they must be UTF-8. */
lineal_status check_utf8(const char *text, lineal_error *error);
