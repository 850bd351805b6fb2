/* Interval arithmetic: bounds on an operator's result, from bounds on its operands. */
#pragma once

#include <math.h>

typedef struct {
    double least, most;
} Interval;

#define EVERY_NUMBER ((Interval){-INFINITY, INFINITY})

/* As real numbers behave, not float32. EVERY_NUMBER where it can say no more, as for a divisor that
 * may be 0. */
Interval interval_apply(unsigned op, Interval a, Interval b);
