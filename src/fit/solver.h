/* Nonlinear least squares on the free numbers of an expression, in double precision. */
#pragma once

#include "exec/backend.h"
#include "expression/expression.h"

/* An expression that passes one of these has an infinite loss. */
enum { MOST_SOLVED_FEATURES = 16, MOST_SOLVED_ITEMS = 256, MOST_UNKNOWNS = 48 };

/* Rows come in multiples of the grain, and are worked on a block at a time. */
enum { SAMPLE_GRAIN = 8, BLOCK_ROWS = 128 };

typedef struct {
    uint32_t feature;
    bool positive;
    double mean_log;
    double *values, *logs; /* the logarithms are of magnitudes, less their mean */
} SampleColumn;

/* Some rows of some features. A row that only fills up the grain has the weight 0. */
typedef struct {
    size_t rows;
    uint32_t count;
    SampleColumn columns[MOST_SOLVED_FEATURES];
    double *targets, *roots; /* of the weights, which add up to 1 */
} Sample;

/* NULL if it lacks the feature. */
const SampleColumn *sample_column(const Sample *sample, uint32_t feature);

typedef struct Solver Solver;

/* Only the back end and instruction set of `resolved` matter, and only for speed. NULL if
 * region->failed. */
Solver *solver_open(const lineal_settings *resolved, Region *region, int node);

/* Fills in a column from its values. */
void solver_prepare(const Solver *solver, SampleColumn *column, size_t rows);

/* Operations on rows so far: a measure of time that is the same on every machine. */
double solver_work(const Solver *solver);

/* The value of a term or a sum on each row of the sample's first block. False if it has none. */
bool solver_values(Solver *solver, const Sample *sample, const Expression *expression, ItemId id,
                   double *values);

/* Linear least squares on one block of rows: the mix of the first `count` columns that is nearest
 * to the one after them. */
void solver_regress(Solver *solver, const double (*columns)[BLOCK_ROWS], uint32_t count,
                    size_t rows, double *mix);

/* Which numbers a fit may change. Coefficients always may, and exponents that are no simple
 * fraction. Numbers that would only repeat others, such as a bracket's first coefficient, never do.
 */
typedef enum { FREE_CONSTANTS, FREE_EXPONENTS, FREE_ABSENT_FEATURES } Freedom;
void expression_relax(Expression *expression, const Sample *sample, Freedom freedom);

typedef struct {
    uint32_t iterations;
    double least_gain; /* it ends once a step lowers the loss by less than this share */
    double floor;      /* or once the loss is far below this */
    double bar;        /* or, unless 0, once it is too slow to get below this */
} Stopping;

/* The method of Levenberg and Marquardt. Returns the weighted mean of the squared errors. */
double solver_fit(Solver *solver, const Sample *sample, Expression *expression, Stopping stopping);

/* The loss that one step would reach, were the expression linear in its free numbers. */
double solver_promise(Solver *solver, const Sample *sample, const Expression *expression);

/* Fixes free numbers of a fitted expression at simple values, wherever each raises the loss and its
 * floor by less than the share `tolerance`: exponents, coefficients of 0 and 1, and with
 * `fractions` those that number_near_fraction knows. Returns the loss. */
typedef struct {
    double tolerance, floor;
    bool fractions;
} Snapping;
double solver_snap(Solver *solver, const Sample *sample, Expression *expression, double loss,
                   Snapping snapping);
