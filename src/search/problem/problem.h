/* What a search with a readout works on: some rows of the table, once in float32 and scaled to be
 * near 1 for the engine, and once in double for fitting formulas. Both take each column less its
 * offset. */
#pragma once

#include "expression/program.h"
#include "fit/linear.h"
#include "fit/noise.h"
#include "fit/thresholds.h"
#include "model/units.h"
#include "search/representation.h"

/* Walks take their rows from the first so many, and models are tidied on so many. */
enum { MOST_WALK_ROWS = 1024, MOST_TIDIED_ROWS = 4096 };

enum { MOST_GUESSES = 32, MOST_LINEAR_FEATURES = 256 };

/* The rows in double: the search's, and from the next grain on the validation rows. */
typedef struct {
    Sample sample;
    bool *not_negative; /* by feature, on all rows of the table */
    Interval *ranges;   /* likewise */
    double *first_row;
} View;

/* One worker's means. */
typedef struct {
    Fitter *fitter;
    Expression archive;     /* of a walk */
    Interval *intervals;    /* by feature, and twice by node */
    double *roots, *values; /* by row of a View */
    double *spare;          /* THRESHOLD_SCRATCH for each such row */
    double *weights;        /* of a linear model, for each output */
    Measure *measures;      /* by node; NULL without --units */
} Tools;

typedef struct {
    lineal_table *scaled; /* the search's rows, then the validation rows; it has no names */
    size_t *rows;         /* where each is in the user's table */
    double *weights;      /* of each, with its copies', and for a number with its stratum's */
    size_t search_rows, validation_rows;
    size_t drawn_rows; /* from the table, with their copies */
    /* By class, or by part of the target's range: below 1 where more than the usual share of the
     * rows was drawn. */
    double stratum_weights[LINEAL_MAX_REGISTERS];
    double *scales;     /* by column: a scaled value is (value - offset) * scale, a power of ten */
    double *scaled_row; /* the first */
    Interval *wide_ranges; /* by feature, scaled: with a margin for rows that are yet to come */
    double variance;       /* of the target, by the search's weights and in the user's units */
    /* For the relative loss, rows also weigh 1 over the target's square. The weighted squared error
     * on the search's rows is then this many times that loss. */
    double relative_unit;

    View centred, raw; /* less the offsets, and as the table has them */
    Sample given;      /* the centred rows under `weights`, where the views have the search's */
    size_t *places;    /* by row of those: its place in `scaled`, or SIZE_MAX for padding */
    size_t first_validation; /* of those rows */

    uint16_t neighbours[MOST_WALK_ROWS]; /* of the first rows: the nearest other one */

    ColumnUnits units;
    int8_t *trends; /* by feature: 1 for --increasing, -1 for --decreasing, and otherwise 0 */
    bool has_trends;

    Region region;
    Tools *tools; /* by worker */
    Program guesses[MOST_GUESSES];
    uint32_t guess_count;
    Program of_units; /* product_of_units, if there is one */
} Problem;

static inline const Problem *problem_of(const Search *search) {
    return search->state;
}

/* ---- rows.c ---- */

/* Returns how many there are, or 0 without memory. Which rows go where does not depend on their
 * order, unless the table is larger than the sample. */
size_t problem_choose_rows(Problem *problem, const lineal_table *table,
                           const lineal_settings *settings);

/* ---- problem.c ---- */

/* The problem starts as all zeros. Call problem_clear after a failure too. */
lineal_status problem_prepare(Problem *problem, const lineal_table *table,
                              lineal_settings *settings, lineal_error *error);
void problem_clear(Problem *problem);

/* What a loss of the engine's leaves of the target's variance. */
double unexplained_share(const Search *search, double loss);

/* The logarithm of that share for a member of the front, plus what its size could gain by luck. */
double fair_log_loss(const Search *search, const FrontEntry *entry);

/* ---- samples.c ---- */

/* Fills in the views from the problem's rows, with equal weights. Test region.failed afterwards. */
void problem_open_views(Problem *problem, const lineal_table *table);

/* Gives them the weights of the scaled table, or with `balanced` ones that make classes equal. */
void problem_weigh_views(Problem *problem, bool balanced);

/* Test region.failed afterwards. */
Tools tools_open(Problem *problem, const lineal_settings *resolved, int node);

/* Empties the worker's graph, for formulas over this view, and lifts any limit on its work. */
Expression *tools_begin(const Tools *tools, const View *view);

/* For a formula in the worker's graph. */
Domain tools_domain(const Tools *tools, const View *view, const NodeId *roots, uint32_t count);

/* Gives the logarithms of the magnitudes less their mean, and returns that mean. */
double take_logs(const double *values, size_t rows, double *logs);

/* What a simple value may cost a formula with this loss on that sample. */
Snapping snapping_for(const Sample *sample, double loss);

/* ---- constraints.c. Formulas are in the worker's graph. ---- */

lineal_status problem_read_constraints(Problem *problem, const lineal_table *table,
                                       const lineal_settings *settings, lineal_error *error);

/* Whether a formula has the target's unit, and agrees within itself. The second is for a model,
 * over the raw view, and also proves its trends. */
bool keeps_units(const Problem *problem, const Tools *tools, NodeId root);
bool keeps_constraints(const Problem *problem, const Tools *tools, NodeId root);

/* The engine's `admits`, with the Search as its context. */
ReadoutTest readout_keeps_trends;

/* Simplifying takes the constant out of a logarithm, which may leave it a unit. This puts one back.
 */
NodeId divide_logarithms(const Problem *problem, const Tools *tools, const View *view, NodeId root);

/* A product of powers of these features, at most MOST_WALK_FEATURES, that has a column's dimension;
 * 0 if there is none. It takes --units. */
NodeId product_of_units(const Problem *problem, Fitter *fitter, const uint32_t *features,
                        uint32_t count, size_t column);

/* ---- weights.c ---- */

/* As linear_fit. The absolute error and Huber's are reached by reweighting, which leaves the sample
 * with its last roots. */
double fit_under_loss(const Tools *tools, Sample *sample, LinearModel model, int64_t loss);

/* Lowers the weights of outliers as Huber's loss would under a smooth fit, so that the search's
 * least squares is not led by them. */
void weigh_as_huber(const Problem *problem, const Tools *tools);

/* Weighs the rows for the noise that a smooth fit shows, and returns its level. */
double weigh_by_noise(const Problem *problem, const Tools *tools, double origin);

/* ---- conversion.c ---- */

enum { MOST_WORKING_REGISTERS = 4 };

/* Writes the block for term number `term`, from the order of its root. Returns its length, or 0 if
 * it would be longer than LONGEST_TERM or need more registers. */
uint32_t term_write(const Language *language, Expression *expression, NodeList order, uint32_t term,
                    lineal_instruction *code);

/* Writes the program that has these terms, and returns its length. */
uint32_t terms_join(const Language *language, const Terms *terms, lineal_instruction *child);

/* Whether all its terms are free of poles and overflows in the language's ranges. */
bool terms_are_regular(const Language *language, Program program);

/* Gives the terms of a program as formulas over the centred view, and returns how many there are.
 * The last two arguments are those of expression_read. */
uint32_t terms_read(const Search *search, Expression *expression, Program program, NodeId *terms,
                    ConstantReader *constant, const void *context);

/* A program with its readout fitted to this sample, in the worker's graph. */
NodeId terms_formula(const Search *search, const Tools *tools, const Sample *sample,
                     Program program);

/* Writes the program whose readout can be this formula. Returns its length, or 0 if it passes one
 * of the search's limits, or with `strict` needs an operator that is not allowed. */
uint32_t terms_write(const Search *search, Expression *expression, NodeId formula, bool strict,
                     lineal_instruction *program);
