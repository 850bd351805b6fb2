/* From the output registers of one row to its loss. */
#pragma once

#include "exec/backend.h"
#include <math.h>

/* Whether a later class's output beats the best so far. */
static inline bool outvotes(float output, float best) {
    return output > best || (isnan(best) && !isnan(output));
}

static inline double regression_loss(int64_t loss, float output, float target) {
    double difference = (double)output - (double)target;
    return loss == LOSS_SQUARED ? difference * difference : fabs(difference);
}

/* The log loss of a row stops here, at a probability of about 2^-52. */
#define MOST_LOG_LOSS 36.0F

static inline bool is_class_loss(int64_t loss) {
    return loss >= LOSS_ERROR_RATE && loss <= LOSS_LOG;
}

/* `outputs` holds `width` values. The balanced error still needs its row's weight. */
double row_loss(int64_t loss, const float *outputs, uint32_t width, float target);

/* NULL where all rows count the same. */
static inline const float *row_weights(const Scoring *scoring, const Columns *columns) {
    return scoring->loss == LOSS_BALANCED ? columns->balance : columns->weights;
}

/* Whether a loss is one that the back ends have vector code for. */
static inline bool has_fast_loss(const Batch *batch) {
    return batch->scoring->loss <= LOSS_ERROR_RATE && !batch->columns->weights;
}

/* Any loss, not yet weighted, for `count` rows from `first`. `outputs` has a column for each, from
 * that row. */
void rows_losses(const Batch *batch, const float *const *outputs, size_t first, size_t count,
                 double *losses);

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
