/* A short search over whole formulas, each with all of its constants and exponents fitted. Since an
 * exponent is only a number to fit, one formula stands for every product of powers of the features,
 * and the search is left with the few ways to nest sums and functions. */
#pragma once

#include "base/random.h"
#include "eval/engine.h"
#include "fit/solver.h"

/* Formulas are compared with those of no more terms and functions. */
enum { FORMULA_LEVELS = 28 };

typedef struct {
    double losses[FORMULA_LEVELS]; /* infinite unless the formula beats all below it */
    Expression formulas[FORMULA_LEVELS];
    Expression trial, best_trial;
} Archive;

typedef struct {
    Solver *solver;
    Random *random;
    uint32_t allowed;         /* operators, a bit each */
    const bool *not_negative; /* by feature */
    Archive *archive;
    const Engine *engine; /* whose deadline ends the walk */

    /* The walk's own: one block of the rows, with weights that suit small targets too. */
    Sample sample;
    _Alignas(CACHE_LINE_PAIR) double roots[BLOCK_ROWS];
    double targets[BLOCK_ROWS]; /* if they are raised to a power */
    double rows, floor;
} Walk;

/* Fills the archive, starting from `start` or, if that is NULL, from a product of powers. It takes
 * about so much solver_work. */
void walk_formulas(Walk *walk, const Sample *sample, const Expression *start, double work);
