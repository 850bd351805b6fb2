/* One table of measurements. */
#include "measure/figure.h"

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
