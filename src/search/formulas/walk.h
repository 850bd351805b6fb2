/* A short search over whole formulas, each with all of its constants and exponents fitted. Since an
 * exponent is only a number to fit, one formula stands for every product of powers of the features,
 * and the search is left with the few ways to nest sums and functions. */
#pragma once

#include "search/problem/problem.h"
#include "search/tunables.h"

/* Formulas are compared with those of no more terms and functions. */
enum {
    FORMULA_LEVELS = 32,
    LEAST_WALK_ROWS = 64,
    WALK_ROWS = MOST_BLOCK_ROWS,
    MOST_WALK_PARAMETERS = 48
};

typedef struct {
    Fitter *fitter;
    Expression *expression; /* the fitter's */
    Expression *archive;
    Random *random;
    uint32_t allowed;     /* operators, a bit each */
    const Engine *engine; /* whose deadline ends the walk */
    double *scratch;      /* for fit_thresholds */
    const Problem *problem;
    uint32_t features[MOST_WALK_FEATURES], feature_count;
    uint32_t positives[MOST_WALK_FEATURES], positive_count; /* those of them that are */

    /* The walk's own: one block of the rows, with weights that suit small targets too. */
    Sample sample;
    _Alignas(CACHE_LINE_PAIR) double roots[WALK_ROWS];
    double targets[WALK_ROWS];   /* if they are raised to a power */
    double residuals[WALK_ROWS]; /* of the formula that is being changed */
    double rows, floor;

    /* By level, in the archive. The loss is infinite unless the formula beats all below it. */
    NodeId formulas[FORMULA_LEVELS];
    double losses[FORMULA_LEVELS];
    double power, sign; /* they fit the target to this power, and lose its sign */
    uint32_t odd;       /* and the features that gave it that, a bit each */
} Walk;

/* Fills the archive, starting from `start` or, if that is 0, from a product of powers. It takes
 * about so much of the fitter's work, and leaves it a little more for judging the results. */
void walk_formulas(Walk *walk, const Sample *sample, NodeId start, double work);

/* Empties the fitter's graph, and gives it the formula of this level for the target itself. */
NodeId walk_result(const Walk *walk, uint32_t level);
