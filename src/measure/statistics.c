/* Summaries of noisy timings. */
#include "measure/statistics.h"

#include <math.h>
#include <stdlib.h>

static int compare(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* The most samples that can be left off each end: P(Binomial(count, 1/2) <= trimmed) <= 2.5%. */
static size_t trimmable(size_t count) {
    double log_chance = -(double)count * M_LN2, tail = exp(log_chance);
    for (size_t trimmed = 0;; trimmed++) {
        log_chance += log((double)(count - trimmed) / (double)(trimmed + 1));
        tail += exp(log_chance);
        if (tail > 0.025)
            return trimmed;
    }
}

Estimate median_of(double *samples, size_t count) {
    if (!count)
        return (Estimate){NAN, NAN, NAN};
    qsort(samples, count, sizeof *samples, compare);
    size_t trimmed = trimmable(count);
    return (Estimate){(samples[(count - 1) / 2] + samples[count / 2]) / 2, samples[trimmed],
                      samples[count - 1 - trimmed]};
}
