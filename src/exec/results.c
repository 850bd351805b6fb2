/* From the output registers of one row to its loss. */
#include "exec/results.h"

#include "exec/scalar/kernels.h"
#include <lineal/evaluator.h>

size_t lineal_winning_class(const float *outputs, size_t classes, size_t stride) {
    if (!outputs || classes > LINEAL_MAX_REGISTERS ||
        stride > PTRDIFF_MAX / sizeof *outputs / LINEAL_MAX_REGISTERS)
        return 0;
    size_t winner = 0;
    for (size_t rival = 1; rival < classes; rival++)
        if (outvotes(outputs[rival * stride], outputs[winner * stride]))
            winner = rival;
    return winner;
}

/* Outputs are the logarithms of unnormalised probabilities. */
static double log_loss(const float *outputs, uint32_t classes, float target) {
    if (target == NO_CLASS)
        return MOST_LOG_LOSS;
    float best = outputs[lineal_winning_class(outputs, classes, 1)], sum = 0;
    for (uint32_t k = 0; k < classes; k++)
        sum += kernel_exp(outputs[k] - best, 0);
    double loss = (double)kernel_log(sum, 0) + ((double)best - outputs[(size_t)target]);
    return loss > MOST_LOG_LOSS ? MOST_LOG_LOSS : loss;
}

double class_loss(int64_t loss, const float *outputs, uint32_t classes, float target) {
    if (loss == LOSS_LOG)
        return log_loss(outputs, classes, target);
    return (float)lineal_winning_class(outputs, classes, 1) != target;
}

void rows_losses(const Batch *batch, const float *const *outputs, size_t first, size_t count,
                 double *losses) {
    const Scoring *scoring = batch->scoring;
    const float *targets = column_targets(batch->columns) + first;
    if (scoring->loss == LOSS_OWN) {
        scoring->own->loss(losses, outputs, scoring->width, targets, count,
                           scoring->own->loss_context);
        return;
    }
    float votes[LINEAL_MAX_REGISTERS];
    for (size_t row = 0; row < count; row++) {
        votes[0] = outputs[0][row];
        for (uint32_t output = 1; output < scoring->width; output++)
            votes[output] = outputs[output][row];
        losses[row] = row_loss(batch, votes, first + row);
    }
}
