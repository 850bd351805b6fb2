/* From the output registers of one row to its loss. */
#pragma once

#include "exec/backend.h"
#include <math.h>

/* Whether a later class's output beats the best so far. */
static inline bool outvotes(float output, float best) {
    return output > best || (isnan(best) && !isnan(output));
}

/* Huber's loss is the square up to `threshold`, and goes on from there in a straight line. A target
 * of 0 has no relative error, and counts its plain one. */
static inline double regression_loss(int64_t loss, double threshold, double output, double target) {
    const double error = fabs(output - target);
    if (loss == LOSS_HUBER && error > threshold)
        return threshold * (2 * error - threshold);
    const double unit = loss == LOSS_RELATIVE && target != 0 ? target * target : 1;
    return loss == LOSS_ABSOLUTE ? error : error * error / unit;
}

/* Whether a loss goes as the square of the target's unit. */
static inline bool is_quadratic(int64_t loss) {
    return loss == LOSS_SQUARED || loss == LOSS_HUBER;
}

/* The log loss of a row stops here, at a probability of about 2^-52. */
#define MOST_LOG_LOSS 36.0F

/* The balanced error still needs its row's weight. */
double class_loss(int64_t loss, const float *outputs, uint32_t classes, float target);

static inline const float *column_targets(const Columns *columns) {
    return columns->values + columns->features * columns->stride;
}

/* Any loss but the caller's own and Hamming's. `outputs` holds scoring->width values. */
static inline double row_loss(const Batch *batch, const float *outputs, size_t row) {
    const Scoring *scoring = batch->scoring;
    const Columns *columns = batch->columns;
    const float *targets = column_targets(columns) + row;
    if (scoring->classes)
        return class_loss(scoring->loss, outputs, scoring->width, *targets);
    double sum = regression_loss(scoring->loss, columns->threshold, *outputs, *targets);
    for (size_t more = 1; more <= columns->more_targets && more < scoring->width; more++)
        sum += regression_loss(scoring->loss, columns->threshold, outputs[more],
                               targets[more * columns->stride]);
    return columns->more_targets ? sum / (1 + columns->more_targets) : sum;
}

/* NULL where all rows count the same. */
static inline const float *row_weights(const Scoring *scoring, const Columns *columns) {
    return scoring->loss == LOSS_BALANCED ? columns->balance : columns->weights;
}

/* Whether a loss is one that the back ends have vector code for. */
static inline bool has_fast_loss(const Batch *batch) {
    return batch->scoring->loss <= LOSS_ERROR_RATE && !batch->columns->weights &&
           !batch->columns->more_targets;
}

/* Any loss, not yet weighted, for `count` rows from `first`. `outputs` has a column for each, from
 * that row. */
void rows_losses(const Batch *batch, const float *const *outputs, size_t first, size_t count,
                 double *losses);

/* Outputs leave through here, because instruction sets differ in the bits of a NaN. */
static inline float plain_nan(float output) {
    return isnan(output) ? NAN : output;
}

/* The only place where a loss that is not finite becomes the worst. */
static inline double finite_or_worst(double loss) {
    return isfinite(loss) ? loss : INFINITY;
}
