/* A curve that is known only roughly, as a normal distribution over its points. */
#pragma once

#include <causal.h>

/* The point at step 0 is always exactly 0. */
typedef struct {
    double mean[CAUSAL_SPEEDUPS], covariance[CAUSAL_SPEEDUPS][CAUSAL_SPEEDUPS];
} Curve;

/* A measurement of one point. Its variance is infinite if there is none. */
typedef struct {
    double value, variance;
} Observation;

static inline double speedup_at(int step) {
    return (double)step / CAUSAL_SPEEDUPS;
}

/* Takes in a measurement, and returns its log-likelihood up to a constant. */
double curve_observe(Curve *curve, int step, Observation observation);

/* The curve through these points, whose slope was expected within about `spread` of 0. */
Curve curve_fit(const Observation observations[CAUSAL_SPEEDUPS], double spread);
