/* The functions, lines and waits that a study is about. */
#pragma once

#include "chains.h"
#include "process.h"

typedef enum { FUNCTION_ROW, LINE_ROW, WAIT_ROW } RowKind;

typedef struct {
    RowKind kind;
    size_t label;
    const char *name, *call;
    double within, self; /* seconds in the survey; of a wait, the first is all */
    bool delegates;      /* a row beneath it has more time of its own, so a verdict names that */
    bool timed, is_load; /* of a wait: it is for a time; it paces the requests */
    bool is_pace;        /* it grows when work shrinks */
    int busiest_line;    /* 0 if none is known */
} Row;

/* Start from zero. A row's number is its bit in a RowSet. */
typedef struct {
    Chains chains;
    int count;
    Row all[MOST_ROWS];
    double work; /* seconds in the survey */
} Rows;

/* Ends the survey, which took so many seconds, and tells the sampler the rows' ranges. */
bool rows_choose(Rows *rows, Process *process, bool in_progress, double seconds);

static inline RowSet set_of(int row) {
    return (RowSet)1 << row;
}

static inline const Label *row_label(const Rows *rows, const Row *row) {
    return &rows->chains.labels.labels.items[row->label];
}

/* Whether the request names what to study, and whether it names this. */
bool names_rows(const WhatifRequest *request);
bool is_named(const WhatifRequest *request, const char *name);

/* Fills in all but their kinds, names and seconds (describe.c). */
void rows_describe(Rows *rows, bool self_only);
/* False if there are too many (ranges.c). */
bool ranges_publish(const Rows *rows, Shared *shared);
