/* Latencies between two points of a program, and what a speedup would do to their percentiles. */
#pragma once

#include "../study.h"
#include "common.h"

enum { BINS_TO_DOUBLE = 24, BIN_COUNT = 44 * BINS_TO_DOUBLE, MEDIAN = 0, TAIL = 1, PERCENTILES };

/* The latencies of one point in one trial, by the logarithm of their nanoseconds. */
typedef struct {
    int point;
    Point experiment; /* its phase is -1 in a baseline */
    double mean;
    uint32_t bins[BIN_COUNT];
} Histogram;

/* Start from zero. */
typedef struct {
    LIST_OF(Histogram) trials;
    uint64_t end; /* of the last trial, in the shared ring */
} Latencies;

static inline bool has_latencies(const Shared *shared) {
    return shared->totals.latencies;
}

/* Records the last trial's, of which there were `count`. */
void latencies_take(Latencies *latencies, const Shared *shared, size_t count, Point experiment);

/* In seconds, over the baselines; NaN if they have none. */
double latency_usual(const Latencies *latencies, int point, int percentile);

/* The share by which a percentile would fall at each speedup. False if no experiment has it. */
bool latency_curve(const Latencies *latencies, int point, int phase, int percentile,
                   causal_estimate curve[CAUSAL_SPEEDUPS]);
