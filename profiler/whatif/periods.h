/* How often to sample. A sample takes a microsecond or two on real hardware and can take thirty in
 * a virtual machine, so its cost is measured. Times are in nanoseconds of a thread's CPU time. */
#pragma once

#include "common.h"

/* Sets the costs of an interrupt and of a signal. Returns the period for trials with no delays,
 * where sampling should go unnoticed. */
int64_t period_measure(Shared *shared);

typedef struct {
    int64_t period;
    double room; /* the factor on all work, spared or not, that leaves room for the samples */
} SlowedPeriod;

/* For trials with delays, given the whole cost of a sample and the longest period that would do. */
SlowedPeriod period_with_delays(double cost, double longest);
