/* Line charts with bands, and scatter plots, as inline SVG. */
#pragma once

#include "report/axis.h"
#include <stdbool.h>

enum { MOST_SERIES = 9, MOST_POINTS = 512 };

typedef enum { LINE, CURVE, DASHES, DOTS, RING } SeriesStyle;

typedef struct {
    double x, y, low, high;
    size_t number; /* written beside it, unless 0 */
} ChartPoint;

typedef struct {
    Phrase name;
    SeriesStyle style;
    size_t count;
    ChartPoint points[MOST_POINTS];
} Series;

/* Start from zero, with the labels set. */
typedef struct {
    const char *x_label, *y_label;
    AxisScale x_scale, y_scale;
    bool narrow; /* for half of a page */
    size_t count;
    Series series[MOST_SERIES];
} Chart;

Series *chart_series(Chart *chart, SeriesStyle style, const char *name);

/* A point that is not finite is left out. */
void series_add(Series *series, ChartPoint point);

/* One with no point is left out. */
void chart_write(FILE *page, const Chart *chart);

/* A link that holds the chart as an SVG file. */
void chart_write_link(FILE *page, const Chart *chart, const char *title);
