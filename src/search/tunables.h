/* Every number that steers the search, with its reason. Changing one changes results, so those of
 * plain LGP are fixed for good. Odds are in percent unless a comment says otherwise. */
#pragma once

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

/* A unit of size must lower the loss by this many rows' worth of it, and by this share at least.
 * The best of very many candidates gains most by luck on few rows, so those add a number over the
 * rows. A discriminant's loss moves less than a squared error does. */
static const double penalty_rows = 1.25, penalty_for_few_rows = 150, least_penalty = 0.0005;
static const double most_for_few_rows = 2.5, penalty_for_classes = 0.24;

/* Below these losses only size counts: an error of this share of the target's spread, which is
 * about what float32 resolves, or for classes this many rows' worth. */
static const double exact_error = 1e-5, class_floor_rows = 4;

/* Without a ridge a discriminant is so sure of itself that the search chases single rows. A term
 * that hangs on a few rows tends to explode between them, however well it fits. */
static const double class_ridge = 1, fragility_cost = 5;

/* A new term has no pole within the features' ranges, nor within this share of their widths beyond.
 * The fewer the rows, the further out the next one may lie. */
static const double least_margin = 0.02, margin_rows = 4;

/* ---- Sums of terms: screening ---- */

/* Candidates for each slot. A generation adds one term to a line at most, so while improvements are
 * common it pays to have many short generations. As they get rare, longer ones lose nothing, and
 * give many workers enough to do. A small population still gets the least in all. */
static const double first_candidates = 0.8, candidates_growth = 1.0 / 25, most_candidates = 16;
static const double least_candidates = 160;

/* Of the slots. Offspring with worse estimates would seldom win a tournament. */
#define SCORED_SHARE 0.05

/* Of a round's candidates, those that crossover takes whole from the mate. */
enum { MOST_BORROWED = 4 };

/* ---- Sums of terms: the model ---- */

/* An operation of the model costs so many nats. */
static const double operation_nats = 1, class_operation_nats = 1.5;

/* A simpler model may leave this share of the variance more. */
static const double negligible_share = 0.002;

/* The default loss is the relative one if this share of the rows have small targets, and a smooth
 * fit's relative errors are below the second on them and on the others. */
static const double least_small_rows = 0.05, most_proportional_noise = 0.2;

/* The largest target over the smallest. Rows weigh 1 over its square, which float32 must hold. */
static const double widest_relative_span = 1e18;

/* Targets below this share of the largest are small. */
static const double small_target_share = 0.01;

/* Rounding a model's constants may raise its loss by so many rows' worth. */
static const double rounding_rows = 0.25;

/* The search's sizes may pass --max-size by the weight and the intercept that a law does without.
 */
enum { SIZE_SLACK = 2 };

/* Generations that an exact program must stay the smallest, for each unit of its size squared. An
 * approximation only just gets below the floor, so for one that is not far below it is the cube. */
static const double exact_patience = 0.12, doubtless_share = 0.01;

/* ---- Walks over formulas: when ---- */

/* A table may follow a law if the front leaves less than this share of the variance. Many features
 * can fit well without one, so beyond so many the share shrinks. The front's offspring then walk in
 * one generation of each period. */
static const double law_share = 0.03, law_features = 8;
enum { WALK_PERIOD = 8, FULL_WALK_GENERATION = 64 };

/* Some milliseconds: a few dozen fits, enough to nest two or three functions. */
static const double walk_work = 4e7;

enum {
    WALK_FROM_FRONT_ODDS = 60, /* the others start afresh, which leaves a wrong track behind */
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

/* The size below which errors stop counting in proportion to the target, over its mean magnitude.
 */
static const double least_small_target = 0.1, most_small_target = 3;

/* ---- Walks over formulas: proposals ---- */

enum {
    FURTHER_FEATURE_ODDS = 40, /* a product of features gets one more */
    LONGER_ARGUMENT_ODDS = 15, /* a function's argument is multiplied by such a product */
    PLAIN_ANGLE_ODDS = 65,     /* an angle is taken to be in radians as it is */
    GATHERED_ODDS = 30,        /* a new factor goes on several terms at once */
};

/* A new term starts at this share of its sum. */
static const double new_term_share = 0.03;

/* Standard deviations of an angle, in radians: from a gentle bend to a few dozen turns. */
static const double least_angle_spread = 0.2, most_angle_spread = 40;

/* ---- Sums of terms: variation ---- */

enum {
    DELETION_ODDS = 6,         /* a mutation drops the term that least squares would miss least */
    NEW_TERM_ODDS = 40,        /* it makes a new term, afresh or from part of an old one */
    PRODUCT_ODDS = 25,         /* on top of its usual share: a readout can add but not multiply */
    SHIFT_ODDS = 25,           /* an argument is moved to where the data is */
    FIRST_OPERATION_ODDS = 70, /* a new term gets an operation; they halve for each further one */
    SCALE_ODDS = 60,           /* a function's argument is scaled to where the function bends */
};
