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
#define SEARCH_FIT_POLICY ((FitPolicy){.ridge = 1, .caution = 5})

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

/* Added to the summed loss for each unit of size. Once classes are apart, larger programs only make
 * the discriminant surer. */
static const double class_size_cost = 0.3;

/* Multiplications for a logistic fit: a whole front, or one model, takes a fraction of a second. */
static const double validation_effort = 1e8, model_effort = 1.5e9;

/* The share by which rounding a model's constants may raise its loss. */
static const double tidying_tolerance = 1e-3;

/* ---- Sums of terms: variation ---- */

enum {
    /* One time in so many. */
    LINEAR_START = 4,    /* a first program is linear, so that no search does worse than that */
    DELETION = 16,       /* a mutation drops the term that least squares would miss least */
    BLIND_DELETION = 32, /* or else any term */

    /* What a mutation does. The rest change a term in place, which is likeliest to help. */
    NEW_TERM_ODDS = 20,
    EXTENDED_PART_ODDS = 20, /* a new term from part of an old one, which is known to matter */

    /* What happens to the node that it picks. The rest become a new expression. */
    NUDGE_ODDS = 90,  /* a constant is nearly always worth only moving */
    CHANGE_ODDS = 20, /* another operator or feature */
    HOIST_ODDS = 25,  /* an operand takes its place, which shortens the term */
    WRAP_ODDS = 45,   /* one more operation on it */

    /* A new expression is short: the odds of one more operation halve, down to the least. */
    FIRST_OPERATION_ODDS = 70,
    LEAST_OPERATION_ODDS = 10,
    NESTED_OPERAND_ODDS = 20, /* an operand is an expression, and not a feature */
    PRODUCT_ODDS = 20,        /* on top of its usual share: a readout can add but not multiply */
    JOINED_PRODUCT_ODDS = 30, /* likewise, when two parts are joined */
    SWAP_ODDS = 30,           /* the old value becomes the second operand */

    /* A constant as the other operand is a threshold, an exponent or a shift. As a factor it would
     * mostly repeat the readout's weight. */
    THRESHOLD_ODDS = 60,
    EXPONENT_ODDS = 70,
    ADDEND_ODDS = 25,
    FACTOR_ODDS = 8,

    /* Arguments are moved to where the data is, and to where functions bend. */
    SHIFT_ODDS = 35,
    SHIFT_OFF_ROW_ODDS = 50, /* the shift is near a row's value, and not that value itself */
    SCALE_ODDS = 60,
    MATCHED_SCALE_ODDS = 50, /* what is added or compared is first brought to a like size */
};
