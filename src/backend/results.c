/* From the output registers of one row to its loss, and to the caller's arrays. */
#include "backend/results.h"

#include <lineal/evaluator.h>

size_t lineal_winning_class(const float *outputs, size_t classes, size_t stride) {
    size_t winner = 0;
    for (size_t rival = 1; rival < classes; rival++)
        if (outvotes(outputs[rival * stride], outputs[winner * stride]))
            winner = rival;
    return winner;
}

double row_loss(const Scoring *scoring, const float *outputs, float target) {
    if (scoring->loss == LOSS_ERROR_RATE)
        return (float)lineal_winning_class(outputs, scoring->width, 1) != target;
    return regression_loss(scoring->loss, outputs[0], target);
}

void deliver_row(const Batch *batch, uint32_t slot, size_t row, const float *outputs) {
    size_t rows = batch->columns->rows, width = batch->scoring->width;
    /* Instruction sets differ in the bits of a NaN. */
    for (size_t output = 0; batch->outputs && output < width; output++)
        batch->outputs[(slot * width + output) * rows + row] =
            isnan(outputs[output]) ? NAN : outputs[output];
    if (batch->errors)
        batch->errors[slot * rows + row] = (float)finite_or_worst(
            row_loss(batch->scoring, outputs, column_targets(batch->columns)[row]));
}
