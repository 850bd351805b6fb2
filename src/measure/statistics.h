/* Summaries of noisy timings. */
#pragma once

#include <stddef.h>

typedef struct {
    double value, low, high;
} Estimate;

/* The median, and the order statistics that hold it with 95% confidence whatever the distribution.
 * With fewer than six samples these are the extremes, which give less. Sorts the samples. */
Estimate median_of(double *samples, size_t count);
