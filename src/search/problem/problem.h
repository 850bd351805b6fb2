/* What a search with a readout works on: some rows of the table, once in float32 and scaled to be
 * near 1 for the engine, and once in double for fitting formulas. Both take each column less its
 * offset. */
#pragma once

#include "expression/program.h"
#include "fit/linear.h"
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
    double *weights;        /* of a linear model, for each output */
} Tools;

typedef struct {
    lineal_table *scaled; /* the search's rows, then the validation rows; it has no names */
    size_t *rows;         /* where each is in the user's table */
    size_t search_rows, validation_rows;
    double *scales;     /* by column: a scaled value is (value - offset) * scale, a power of ten */
    double *scaled_row; /* the first */
    Interval *wide_ranges; /* by feature, scaled: with a margin for rows that are yet to come */
    double variance;       /* of the target, by its weights and in the user's units */
    /* For the relative loss, rows also weigh 1 over the target's square. The weighted squared error
     * on the search's rows is then this many times that loss. */
    double relative_unit;

    View centred, raw;       /* less the offsets, and as the table has them */
    size_t *places;          /* by row of those: its place in `scaled`, or SIZE_MAX for padding */
    size_t first_validation; /* of those rows */

    Region region;
    Tools *tools; /* by worker */
    Program guesses[MOST_GUESSES];
    uint32_t guess_count;
} Problem;

static inline const Problem *problem_of(const Search *search) {
    return search->state;
}

/* ---- problem.c ---- */

/* Settles the loss, if that is AUTO. Call problem_clear after a failure too. Which rows go where
 * does not depend on their order, unless the table is larger than the sample. */
lineal_status problem_prepare(Problem *problem, const lineal_table *table,
                              lineal_settings *settings, lineal_error *error);
void problem_clear(Problem *problem);

/* What a loss of the engine's leaves of the target's variance. */
double unexplained_share(const Search *search, double loss);

/* ---- samples.c ---- */

/* Fills in the views from the problem's rows, with equal weights. Test region.failed afterwards. */
void problem_open_views(Problem *problem, const lineal_table *table);

/* Gives them the weights of the scaled table, or with `balanced` ones that make classes equal. */
void problem_weigh_views(Problem *problem, bool balanced);

/* Test region.failed afterwards. */
Tools tools_open(Problem *problem, const lineal_settings *resolved, int node);

/* Empties the worker's graph, for formulas over this view. */
Expression *tools_begin(const Tools *tools, const View *view);

/* For a formula in the worker's graph. */
Domain tools_domain(const Tools *tools, const View *view, const NodeId *roots, uint32_t count);

/* What a simple value may cost a formula with this loss on so many rows. */
Snapping snapping_for(const Problem *problem, double loss, size_t rows);

/* ---- noise.c ---- */

/* Whether the target keeps its sign and spans decades, and a smooth function of the features meets
 * it closely in proportion, at the small end too. */
bool has_proportional_noise(const Problem *problem, const Tools *tools, const lineal_table *table);

/* How a formula over the raw view does at the small end of a target that spans decades. */
typedef struct {
    size_t count, missed;
    bool avoidable; /* a smooth fit of the logarithms misses clearly fewer */
} SmallTargets;
SmallTargets check_small_targets(const Problem *problem, const Tools *tools,
                                 const lineal_table *table, NodeId root);

/* As linear_fit. The absolute error and Huber's are reached by reweighting, which leaves the sample
 * with its last roots. */
double fit_under_loss(const Tools *tools, Sample *sample, LinearModel model, int64_t loss);

/* Lowers the weights of outliers as Huber's loss would under a smooth fit, so that the search's
 * least squares is not led by them. */
void discount_outliers(const Problem *problem, const Tools *tools);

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

/* Writes the program whose readout can be this formula. Returns its length, or 0 if it passes one
 * of the search's limits, or with `strict` needs an operator that is not allowed. */
uint32_t terms_write(const Search *search, Expression *expression, NodeId formula, bool strict,
                     lineal_instruction *program);
