/* Adding up a loss and a score, row by row, in the order of summation that the back ends use. */
#pragma once

#include "exec/backend.h"
#include <lineal/model.h>

typedef struct {
    int64_t loss;
    uint32_t classes;
    double threshold;

    size_t rows, not_finite;
    double lanes[LOSS_LANES], sum;
    double squared_errors, mean, spread;
    double total; /* of the weights, as are the next two */
    double members[LINEAL_MAX_REGISTERS + 1], wrong[LINEAL_MAX_REGISTERS + 1]; /* NO_CLASS first */
} Scorer;

/* The first of the highest outputs. One that is not a number wins only if all are so. */
uint32_t winning_class(const double *outputs, uint32_t classes);

/* For the target that `columns` describes. */
Scorer scorer_for(int64_t loss, const lineal_table *columns);

/* A row whose target is NaN counts only if its outputs are not finite. */
void scorer_add(Scorer *scorer, const double *outputs, double target, double weight);
lineal_score scorer_result(Scorer *scorer);
