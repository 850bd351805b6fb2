/* From the output registers of one row to its loss. */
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
