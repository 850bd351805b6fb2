/* The results of a benchmark suite. */
#include "measure/figure.h"

#include <stdarg.h>
#include <stdio.h>

Figure *suite_figure(Suite *suite, const char *x_label, const char *y_label,
                     const Heading *headings, const char *title, ...) {
    Figure *figure = &suite->figures[suite->count++];
    figure->x_label = x_label;
    figure->y_label = y_label;
    for (; headings->name; headings++)
        figure->headings[figure->columns++] = *headings;
    va_list arguments;
    va_start(arguments, title);
    vsnprintf(figure->title, sizeof figure->title, title, arguments);
    va_end(arguments);
    return figure;
}

Datum *figure_row(Figure *figure, double x) {
    figure->x[figure->rows] = x;
    return figure->data[figure->rows++];
}

void figure_finding(Figure *figure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(figure->finding, sizeof figure->finding, format, arguments);
    va_end(arguments);
}

void datum_add(Datum *datum, double sample) {
    if (datum->count < MOST_SAMPLES)
        datum->samples[datum->count++] = sample;
}

Estimate datum_median(const Datum *datum) {
    Datum sorted = *datum;
    return median_of(sorted.samples, sorted.count);
}
