/* Sorting the records below a file's header into rows of data, totals and lines to skip. */
#pragma once

#include "data/rows.h"
#include "data/totals.h"

/* A row with a word for totals waits until the rows below it show whether it adds them up. */
typedef struct {
    Record record; /* a copy, or without cells if there is none */
    size_t place;  /* among the table's rows */
} WaitingRow;

/* Start from zero, with the first two fields set. */
typedef struct {
    Rows *rows;
    Layout *layout;

    Totals totals;
    WaitingRow first, latest; /* the table's first row, and any other */
    size_t total_rows, first_total_line;
    size_t worded_rows; /* with a word for totals, and kept */
    Excerpt kept_word;  /* in the last of them, if it is the table's first row or its last */
    size_t kept_line;
    size_t comments, headers; /* among the rows */
    size_t blank_lines;       /* since the last row */
} Body;

/* False without memory. Call body_clear in either case. */
bool body_begin(Body *body);
void body_clear(Body *body);

/* A RecordSink for a Body. */
lineal_status body_add(const Record *record, void *body, lineal_error *error);

/* Settles what had to wait for the last record. */
lineal_status body_end(Body *body, lineal_error *error);

/* Says what was left out, in lines. */
Phrase body_notes(const Body *body);
