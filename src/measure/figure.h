/* The results of a benchmark suite, in one form that becomes a table, JSON and a chart. */
#pragma once

#include "base/phrase.h"
#include "measure/statistics.h"

enum { MOST_FIGURES = 8, MOST_COLUMNS = 8, MOST_ROWS = 32, MOST_SAMPLES = 100 };

typedef enum { MEASURED, THEORY, NOT_PLOTTED } ColumnStyle;

typedef struct {
    size_t count;
    double samples[MOST_SAMPLES];
} Datum;

typedef struct {
    const char *name;
    ColumnStyle style;
} Heading;

typedef struct {
    Phrase title, finding;
    const char *x_label, *y_label;
    bool x_is_bytes;
    bool shows_interval; /* of its first column, on a terminal */
    size_t columns, rows;
    size_t unplotted_rows; /* at the end; they would stretch the chart too far */
    Heading headings[MOST_COLUMNS];
    double x[MOST_ROWS];
    const char *row_names[MOST_ROWS]; /* NULL, unless rows have names in place of numbers */
    Datum data[MOST_ROWS][MOST_COLUMNS];
} Figure;

typedef struct {
    const lineal_table *table;
    const lineal_settings *settings;
    size_t repeats; /* 0 for the suite's own number */
    bool full;
    const int64_t *threads; /* counts to study */
    size_t thread_counts;   /* 0 for the suite's own */
    void (*on_progress)(void *context, double done);
    void *context;

    size_t count;
    Figure figures[MOST_FIGURES];
} Suite;

/* `headings` ends with a NULL name. */
Figure *suite_figure(Suite *suite, const char *x_label, const char *y_label,
                     const Heading *headings, const char *title);

/* Starts a row, and returns its data. */
Datum *figure_row(Figure *figure, double x);

void datum_add(Datum *datum, double sample);
lineal_estimate datum_median(const Datum *datum);

lineal_status bench_scaling(Suite *suite, lineal_error *error);
lineal_status bench_kernels(Suite *suite, lineal_error *error);
lineal_status bench_thesis(Suite *suite, lineal_error *error);
lineal_status bench_memory(Suite *suite, lineal_error *error);
lineal_status bench_lifetimes(Suite *suite, lineal_error *error);
