/* Estimating the parameters of one formula to the last digits, with their covariances. The rows may
 * fall into groups, each with values of its own for all parameters but the shared ones. */
#pragma once

#include "base/random.h"
#include "fit/fitter.h"

enum { MOST_ESTIMATED = 64 };

/* A bit for each parameter. */
typedef uint64_t ParameterSet;

static inline bool has_parameter(ParameterSet set, uint32_t index) {
    return set >> index & 1;
}

/* The share of a parameter's effect below which the others can stand in for it. */
static const double least_novelty = 1e-13;

/* ---- One set of rows, those that the fitter is focused on (converge.c) ---- */

/* The fitter's sample has the total 1, so its loss is the sum of the weighted squares. */
typedef struct {
    double squares;
    bool converged;
} Outcome;

/* Goes on from the present values until a step promises less than the share `negligible_gain` of
 * the sum, or for about so many steps at most. */
Outcome fitter_converge(Fitter *fitter, uint32_t steps, double negligible_gain);

/* Whether a parameter is at a bound that a step in this direction would cross. */
bool fitter_is_stopped(const Fitter *fitter, uint32_t index, double direction);

/* The sum of squares that rounding alone leaves. */
double fitter_rounding(const Fitter *fitter);

/* ---- Finding starts (starts.c) ---- */

enum { MOST_HINTS = 16 };

/* What the formula and the rows tell of where its parameters may lie. */
typedef struct {
    ParameterSet linear; /* the formula is linear in all of these together */
    bool has_waves;
    uint32_t count;
    Interval ranges[MOST_HINTS]; /* of the features that it reads, and of the target */
} Hints;

/* Fills in all but the ranges, for a formula in `count` parameters. */
void hints_from_formula(Hints *hints, Expression *expression, NodeId root, uint32_t count);

/* Tries the present values if all that need one have a start, and then many others, the more the
 * greater `effort` is. The first of the rows must be a fair sample of them all. Among equal fits it
 * keeps the nearest to the starts. `from_start` receives what the starts alone came to. */
Outcome fitter_search(Fitter *fitter, const Hints *hints, ParameterSet started, uint32_t effort,
                      Random random, Outcome *from_start);

/* ---- Groups (groups.c, covariance.c) ---- */

typedef struct {
    Fitter *fitter; /* bound to all rows, with no parameter held */
    size_t count;
    const size_t *firsts; /* of each group's rows, and then the end of the last */
    ParameterSet shared;
    double *values;     /* by group, and then by parameter */
    Outcome *outcomes;  /* by group */
    bool converged;     /* in the shared parameters */
    Outcome from_start; /* of the first group that was searched */
} Groups;

/* Gives the fitter a group's rows and values. Returns how many of the rows count. */
size_t groups_focus(const Groups *groups, size_t group);

/* Fits them all, from the fitter's present values as far as those are `started`. `scratch` has a
 * number for each group. */
void groups_fit(Groups *groups, const Hints *hints, ParameterSet started, Random random,
                double *scratch);

/* Goes on from their present values, as after a change of the weights. */
void groups_refine(Groups *groups);

/* The normal equations of the shared parameters, once each group's own have made up for them. */
typedef struct {
    LeastSquares system;
    double memory[2][(MOST_ESTIMATED + 1) * (MOST_ESTIMATED + 2) / 2];
    double
        stopped[MOST_ESTIMATED]; /* infinite for one at its bound, and for any that is not shared */
} SharedSystem;

void groups_reduce(const Groups *groups, SharedSystem *shared);

/* Writes each group's covariances for errors of variance 1, and which of its parameters the rows
 * cannot tell from others. One at a bound counts as fixed. Returns how many numbers were fitted. */
size_t groups_covariances(const Groups *groups, double *covariances, ParameterSet *undetermined);
