/* Line charts with bands, as inline SVG. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum { MOST_SERIES = 8, MOST_POINTS = 32 };

typedef struct {
    double x, y, low, high;
} ChartPoint;

typedef struct {
    char name[64];
    bool dashed; /* for theory */
    size_t count;
    ChartPoint points[MOST_POINTS];
} Series;

/* Start from zero, with the labels set. */
typedef struct {
    const char *x_label, *y_label;
    bool x_is_bytes; /* on a logarithmic scale */
    size_t count;
    Series series[MOST_SERIES];
} Chart;

Series *chart_series(Chart *chart, bool dashed, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A point that is not finite is left out. */
void series_add(Series *series, ChartPoint point);

void chart_write(FILE *page, const Chart *chart);
