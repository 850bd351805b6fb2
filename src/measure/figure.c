/* The results of a benchmark suite. */
#include "measure/figure.h"

Figure *suite_figure(Suite *suite, const char *x_label, const char *y_label,
                     const Heading *headings, const char *title) {
    Figure *figure = &suite->figures[suite->count++];
    figure->title = PHRASE("%s", title);
    figure->x_label = x_label;
    figure->y_label = y_label;
    for (; headings->name; headings++)
        figure->headings[figure->columns++] = *headings;
    return figure;
}

Datum *figure_row(Figure *figure, double x) {
    figure->x[figure->rows] = x;
    return figure->data[figure->rows++];
}

void datum_add(Datum *datum, double sample) {
    if (datum->count < MOST_SAMPLES)
        datum->samples[datum->count++] = sample;
}

lineal_estimate datum_median(const Datum *datum) {
    Datum sorted = *datum;
    return median_of(sorted.samples, sorted.count);
}
