/* Adding up a loss and a score, row by row, in the order of summation that the back ends use. */
#pragma once

#include "exec/backend.h"
#include <lineal/model.h>

typedef struct {
    int64_t loss;
    uint32_t classes;
    double threshold, offset; /* outputs and targets come without the offset */

    size_t rows, not_finite;
    double lanes[LOSS_LANES], sum;
    double squared_errors, mean, spread;
    double total; /* of the weights, as are the next two */
    double members[LINEAL_MAX_REGISTERS + 1], wrong[LINEAL_MAX_REGISTERS + 1]; /* NO_CLASS first */
} Scorer;

/* For the target that `columns` describes. */
Scorer scorer_for(int64_t loss, const lineal_table *columns);

/* A row whose target is NaN counts only if its outputs are not finite. */
void scorer_add(Scorer *scorer, const float *outputs, double target, double weight);
lineal_score scorer_result(Scorer *scorer);
