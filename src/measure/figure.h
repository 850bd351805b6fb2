/* Measurements in one form that becomes a table, JSON and a chart. */
#pragma once

#include "base/phrase.h"
#include "measure/statistics.h"

enum { MOST_COLUMNS = 8, MOST_ROWS = 32, MOST_SAMPLES = 100 };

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

/* Starts a row, and returns its data. */
Datum *figure_row(Figure *figure, double x);

void datum_add(Datum *datum, double sample);
lineal_estimate datum_median(const Datum *datum);
