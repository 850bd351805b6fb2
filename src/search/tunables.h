/* Every number that steers the search, with its reason. Changing one changes results, so those of
 * plain LGP are fixed for good. Odds are in percent unless a comment says otherwise. */
#pragma once

#include <math.h>
#include <stdint.h>

/* ---- Plain LGP ---- */

enum {
    REGISTER_ODDS = 9,         /* in 16 operands: most work on earlier results */
    FEATURE_ODDS = 5,          /* likewise; the rest are constants */
    CONSTANT_HUNDREDTHS = 500, /* new constants are hundredths within this many of 0 */
};

/* ---- Both searches ---- */

enum {
    ATTEMPTS = 8,            /* at a change, since one may pass a limit or change nothing */
    MIGRANT_SELECTIVITY = 4, /* migrants win tournaments this many times as large as parents do */
};

/* ---- Sums of terms: selection ---- */

/* Of the offspring. Parents from the front keep its small end improving. */
#define FRONT_SHARE 0.1

/* A unit of size must lower the loss by this many rows' worth of it, and by this share at least. A
 * discriminant's loss moves less than a squared error does. */
static const double penalty_rows = 1.5, least_penalty = 0.0005, penalty_for_classes = 0.2;

/* Below these losses only size counts: an error of this share of the target's spread, which is
 * about what float32 resolves, or for classes this many rows' worth. */
static const double exact_error = 1e-5, class_floor_rows = 4;

/* Without a ridge a discriminant is so sure of itself that the search chases single rows. A term
 * that hangs on a few rows tends to explode between them, however well it fits. */
static const double class_ridge = 1, fragility_cost = 5;

/* ---- Sums of terms: screening ---- */

/* Candidates for each slot. A generation adds one term to a line at most, so while improvements are
 * common it pays to have many short generations. That soon ends, and longer ones then lose nothing,
 * and give many workers enough to do. */
static const double first_candidates = 2, candidates_growth = 0.5, most_candidates = 32;

static inline double candidates_in(int64_t generation) {
    return fmin(first_candidates + (double)generation * candidates_growth, most_candidates);
}

/* Of the mean, for a slot at this place from 0 to 1. Slots of many lengths fill the workers' time
 * better than equal ones. */
static inline double effort_at(double place) {
    return 1.7 - 1.4 * place;
}

/* Of the slots. Offspring with worse estimates would seldom win a tournament. */
#define SCORED_SHARE 0.08

/* Offspring that are refined all come in one of so many generations. */
enum { REFINEMENT_PERIOD = 16 };

/* Of a round's candidates, those that crossover takes whole from the mate. */
enum { MOST_BORROWED = 4 };

/* ---- Sums of terms: the model ---- */

/* An operation of the model costs so many nats. */
static const double operation_nats = 0.75, class_operation_nats = 1.5;

/* On so many rows, a regression's choices of features, waves and comparisons cost double. */
static const double few_rows = 30;

/* To state that a regression has a formula at all, and again for each factor of e in its size. The
 * first few operations gain most by luck. */
static const double size_nats = 2;

/* A simpler model may leave this share of the variance more. */
static const double negligible_share = 0.002;

/* A formula that may have a pole must leave this many times less of the variance than one without.
 */
static const double pole_gain = 4;

/* Before any formula is known, no row's squared error under a smooth fit counts for more than so
 * many rows. */
static const double most_rows_worth = 25;

/* Weighing rows for noise that grows gives up some of R2, so it must save this many nats on each
 * row. A smooth fit's errors are less to be trusted, and must show more. */
static const double growth_nats = 0.3, smooth_growth_nats = 1.5;

/* Rounding a model's constants may raise its loss by so many rows' worth. */
static const double rounding_rows = 0.25;

/* Generations that a law must have stood if it is exact, and that must have passed if it is not,
 * for each unit of its size squared. */
static const double exact_patience = 0.04, noisy_patience = 0.16;

/* What a unit of size gains by luck, in a search of this breadth. */
static const double luck_nats = 2.5;

/* A formula may be a law if it leaves less than this share of the variance. */
static const double law_share = 0.1;

/* ---- Walks over formulas: when ---- */

/* Walks are owed effort once in each period. Their share of it is this times what walks have lately
 * gained over what terms have, as a round of them costs more. */
enum { WALK_PERIOD = 4 };
static const double walk_credit = 0.1;

/* Of a full walk: a dozen fits or two. Longer ones find no more, and keep other workers waiting. */
static const double walk_work = 1.2e7;

enum {
    LARGEST_LAW = 32, /* the size of a parent, or of a model that is trusted beyond the rows */
    MOST_WALK_FEATURES = 10, /* each adds an unknown to every term */
    FURTHER_WALK_FEATURES = 3,
};

/* ---- Walks over formulas: fitting ---- */

enum {
    FORMULA_ITERATIONS = 12,
    RAISED_TARGET_ODDS = 40, /* a walk fits the square or a reciprocal of the target */
};

/* A smaller gain is no reason to go on fitting, or to keep a formula. */
static const double least_formula_gain = 0.02;

/* A simple value may cost so many rows' worth of the loss: the true one costs more once in 200. */
static const double snapping_rows = 8;

/* A walk's errors count in proportion to the target, down to a size that is drawn from this far
 * below its typical magnitude to this far above its mean one. */
static const double small_target_reach = 3;

/* ---- Walks over formulas: proposals ---- */

enum {
    FURTHER_FEATURE_ODDS = 40, /* a product of features gets one more */
    LONGER_ARGUMENT_ODDS = 15, /* a function's argument is multiplied by such a product */
    PLAIN_ANGLE_ODDS = 65,     /* an angle is taken to be in radians as it is */
    BARE_ARGUMENT_ODDS = 25,   /* a piece is such an argument, without the function */
    PURE_PRODUCT_ODDS = 60,    /* under --units, a product or an argument has no unit */
    GATHERED_ODDS = 30,        /* a new factor goes on several terms at once */
};

/* A new term starts at this share of its sum. */
static const double new_term_share = 0.03;

/* Standard deviations of an angle, in radians: from a gentle bend to a few dozen turns. */
static const double least_angle_spread = 0.2, most_angle_spread = 40;

/* ---- Sums of terms: variation ---- */

enum {
    STEP_ODDS = 3,             /* an offspring of the front gets a step at the best threshold */
    DELETION_ODDS = 6,         /* a mutation drops the term that least squares would miss least */
    NEW_TERM_ODDS = 40,        /* it makes a new term, afresh or from part of an old one */
    PRODUCT_ODDS = 25,         /* on top of its usual share: a readout can add but not multiply */
    SHIFT_ODDS = 25,           /* an argument is moved to where the data is */
    FIRST_OPERATION_ODDS = 70, /* a new term gets an operation; they halve for each further one */
    SCALE_ODDS = 60,           /* a function's argument is scaled to where the function bends */
};
