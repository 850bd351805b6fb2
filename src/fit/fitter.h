/* Fitting the parameters of an expression by least squares, in double precision. */
#pragma once

#include "expression/bounds.h"
#include "expression/evaluation.h"
#include "fit/least_squares.h"

enum { MOST_PARAMETERS = 384 };

/* Rows to fit to: a multiple of DOUBLE_GRAIN, from a multiple of it. One that only fills up the
 * grain has the weight 0. */
typedef struct {
    const double *const *values; /* by feature */
    size_t first, rows;
    const double *targets, *roots; /* of the weights; both from the sample's own first row */
    double total;                  /* of the weights */
    /* NULL, or by feature the logarithms of its magnitudes less their mean, and that mean. */
    const double *const *logs, *mean_logs;
} Sample;

/* Further features that a sample has, for the expressions that a fitter makes. */
enum { FEATURE_LOG = 1 << 28, FEATURE_TARGET = 1 << 29, FEATURE_ROOT };

/* Some of its rows, under other weights unless `roots` is NULL. */
Sample sample_part(const Sample *sample, size_t first, size_t rows, const double *roots);

/* The weighted mean of the squared errors of these values, and of the targets' own mean. */
double sample_loss(const Sample *sample, const double *values);
double sample_variance(const Sample *sample);

/* The geometric mean of the weighted magnitudes of those values that are not 0, within a factor of
 * two. */
double sample_typical(const Sample *sample, const double *values);

typedef struct {
    double value;
    bool is_exponent, held, is_phase;
} Parameter;

/* One worker's means of fitting, with the graph in which it makes its formulas. */
typedef struct {
    Expression expression;
    Evaluation evaluation;
    LeastSquares system; /* over the parameters that are not held */
    double *inverse;     /* room for that of the system */
    double work;         /* additions so far: a measure of time that is the same on every machine */
    double
        most_work; /* unless it is 0, fits and snapping end with what they have once it is passed */

    Sample sample;
    size_t first_row;       /* of the sample's; see fitter_focus */
    const Interval *bounds; /* by parameter; NULL for none */
    uint32_t count;
    Parameter parameters[MOST_PARAMETERS];
    const double *columns[1 + MOST_PARAMETERS]; /* a block of each root that is bound */
    bool is_current; /* the evaluation holds all the errors at the present parameters */
} Fitter;

static inline bool fitter_is_spent(const Fitter *fitter) {
    return fitter->most_work > 0 && fitter->work > fitter->most_work;
}

/* As evaluation_open. NULL if region->failed. */
Fitter *fitter_open(const lineal_settings *resolved, const Extensions *own, uint32_t capacity,
                    Region *region, int node);

/* ---- Nonlinear fits (fitter.c) ---- */

/* Adds a parameter. Set `count` to 0 to begin a formula. */
NodeId fitter_parameter(Fitter *fitter, double value, bool is_exponent);

/* Takes up a formula in the parameters. False if the graph is full. */
bool fitter_bind(Fitter *fitter, const Sample *sample, NodeId root);

/* From now on fits take only so many rows of the sample that was bound, whole grains from `first`.
 */
void fitter_focus(Fitter *fitter, size_t first, size_t rows);

/* Adds a step to each parameter, as far as its bounds allow. */
void fitter_move(Fitter *fitter, const double *step);

/* Fills in the system for a step from the present parameters. Returns the loss, which is the
 * weighted mean of the squared errors, or infinity. */
double fitter_linearise(Fitter *fitter);

/* Writes the weighted errors at the present parameters, from the first row in focus. */
void fitter_errors(Fitter *fitter, double *errors);

/* The loss that one step would reach, were the formula linear in its parameters. */
double fitter_promise(Fitter *fitter);

typedef struct {
    uint32_t iterations;
    double least_gain; /* it ends once two steps each lower the loss by less than this share */
    double floor;      /* or once the loss is far below this */
    double bar;        /* or, unless 0, once it is too slow to get below this */
    int rejections;    /* or once so many steps in a row have failed; 0 for a few */
} Stopping;

/* The method of Levenberg and Marquardt. Returns the loss. */
double fitter_fit(Fitter *fitter, Stopping stopping);

/* Takes up roots as they are, for evaluation_run to leave their values in `columns`. */
void fitter_bind_columns(Fitter *fitter, const Sample *sample, const NodeId *roots, uint32_t count);

/* The values of a node without parameters on all rows. What was bound is lost. */
void fitter_values(Fitter *fitter, const Sample *sample, NodeId id, double *values);

/* ---- From constants to parameters and back (parameters.c) ---- */

/* Which numbers of a formula may change. Coefficients always may, and exponents that are no simple
 * fraction. Those that would only repeat others, such as a bracket's first coefficient, never do.
 * The last kind gives each term every one of some positive features, to the power of 0. */
typedef struct {
    enum { FREE_CONSTANTS, FREE_EXPONENTS, FREE_ABSENT_FEATURES } kind;
    const uint32_t *features;
    uint32_t count;
} Freedom;

/* Each of these begins a formula in parameters, binds it and returns it; 0 if the graph is full. */
NodeId fitter_relax(Fitter *fitter, const Sample *sample, NodeId root, Freedom freedom);

/* The constants as they are written, from the left, but for those that are part of the formula's
 * shape: a 1, and a whole or half exponent. */
NodeId fitter_free_constants(Fitter *fitter, const Sample *sample, NodeId root);

/* Gives a parameter each to those of a freed formula's shape that may be rounded values: half
 * exponents, and in a lone product its coefficient of 1 and its whole exponents. */
NodeId fitter_free_rounded(Fitter *fitter, const Sample *sample, NodeId root);

/* The formula with the parameters' values in their place. It needs simplifying. */
NodeId fitter_settle(Fitter *fitter, NodeId root);

/* ---- Snapping (snap.c) ---- */

/* Holds fitted parameters at simple values, wherever each raises the loss by less than the share
 * `tolerance` plus `floor`: exponents, and coefficients of 0. With `all`, also coefficients of 1
 * and the fractions that number_near_fraction knows. Returns the loss. */
typedef struct {
    double tolerance, floor;
    bool all;
    double for_savings; /* a larger tolerance for a value that saves an operation */
    bool only_terms;    /* it only drops terms */
} Snapping;
double fitter_snap(Fitter *fitter, double loss, Snapping snapping);
