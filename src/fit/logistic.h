/* Logistic regression on orthogonal columns, by Nesterov's accelerated gradient. Orthogonality
 * bounds the curvature along each column by half its sum of squares, and so fixes the steps. */
#pragma once

#include "fit/algebra.h"

/* Of the largest step that the bound allows, which is 2. */
static const float logistic_step = 1.5F;

typedef struct {
    const Algebra *algebra;
    Block basis, scores; /* a column of scores for each class */
    const float *targets, *roots;
    float total;
    /* By column: 1 over its sum of squares, and the prior's precision times that. */
    const float *inverse_squares, *decays;
    /* By class, a factor for each column and then the bias. `estimate` is the start, and the
     * result. */
    float *estimate, *lookahead;
    float *slopes;  /* one such row */
    float *scratch; /* a column */
} Logistic;

void logistic_descend(const Logistic *logistic, int steps);
