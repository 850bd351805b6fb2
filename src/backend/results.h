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

/* The log loss of a row stops here, at a probability of about 2^-52. */
#define MOST_LOG_LOSS 36.0F

static inline bool is_class_loss(int64_t loss) {
    return loss >= LOSS_ERROR_RATE && loss <= LOSS_LOG;
}

/* `outputs` holds `width` values. The balanced error still needs its row's weight. */
double row_loss(int64_t loss, const float *outputs, uint32_t width, float target);

/* The same with that weight, for a row of a batch. */
double batch_row_loss(const Batch *batch, const float *outputs, size_t row);

/* The rows of `columns` from `first`, as a readout under `scoring` fits them. */
FitProblem readout_problem(const Scoring *scoring, const Columns *columns,
                           const float *const *terms, size_t first, size_t rows);

/* Outputs leave through here, because instruction sets differ in the bits of a NaN. */
static inline float plain_nan(float output) {
    return isnan(output) ? NAN : output;
}

static inline const float *column_targets(const Columns *columns) {
    return columns->values + columns->features * columns->stride;
}

static inline const float *column_balance(const Columns *columns) {
    return column_targets(columns) + columns->stride;
}

/* The only place where a loss that is not finite becomes the worst. */
static inline double finite_or_worst(double loss) {
    return isfinite(loss) ? loss : INFINITY;
}
