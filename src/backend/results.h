/* From the output registers of one row to its loss. */
#pragma once

#include "backend/backend.h"
#include <math.h>

/* Whether a later class's output beats the best so far. */
static inline bool outvotes(float output, float best) {
    return output > best || (isnan(best) && !isnan(output));
}

static inline double regression_loss(int64_t loss, float output, float target) {
    double difference = (double)output - (double)target;
    return loss == LOSS_SQUARED ? difference * difference : fabs(difference);
}

/* `outputs` holds scoring->width values. */
double row_loss(const Scoring *scoring, const float *outputs, float target);

/* Outputs leave through here, because instruction sets differ in the bits of a NaN. */
static inline float plain_nan(float output) {
    return isnan(output) ? NAN : output;
}

static inline const float *column_targets(const Columns *columns) {
    return columns->values + columns->features * columns->stride;
}

/* The only place where a loss that is not finite becomes the worst. */
static inline double finite_or_worst(double loss) {
    return isfinite(loss) ? loss : INFINITY;
}
