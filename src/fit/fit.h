/* The weights of a linear readout over a program's terms: by least squares or, for classes, from
 * linear discriminant analysis. */
#pragma once

#include "exec/backend.h"

enum { MOST_TERMS = 64, MOST_READOUT_CLASSES = 128 };

/* Further columns that a fit can take, for refining constants. */
enum { EXTRA_TERMS = 8 };

typedef struct Fit Fit;

/* How a search wants its readouts judged. */
typedef struct {
    double ridge;   /* added to the variance within classes, as a share of the total */
    double caution; /* raises the loss of terms that hang on few rows; see Algebra.fragility */
} FitPolicy;

/* Columns are aligned, and readable up to a multiple of ROW_GRAIN. */
typedef struct {
    const float *const *terms; /* one may be NULL if it is constant */
    uint32_t count, classes;
    const float *targets;
    const float *weights; /* NULL for equal ones */
    size_t rows;
} FitProblem;

/* The rows of `columns` from `first`, as a readout under `scoring` fits them. */
FitProblem readout_problem(const Scoring *scoring, const Columns *columns,
                           const float *const *terms, size_t first, size_t rows);

/* Room for problems of this size. Only the back end and instruction set of `resolved` matter, and
 * only for speed. NULL if region->failed. */
Fit *fit_open(const lineal_settings *resolved, FitPolicy policy, uint32_t terms, uint32_t classes,
              size_t rows, Region *region, int node);

/* For each output in turn, a weight for each term and then the intercept. For classes they go on
 * from the discriminant to a logistic fit, for about `effort` multiplications. Terms that are
 * constant, not finite or nearly a sum of earlier ones take no part. */
void fit_weights(Fit *fit, const FitProblem *problem, double effort, double *weights);

/* After that, 1 less each row's leverage: what its residual is divided by to give that of a fit
 * without it. Below LEAST_FREEDOM the row is as good as fitted alone. */
void fit_freedom(const Fit *fit, float *freedom);
#define LEAST_FREEDOM 1e-3F

/* How much of each loss a classified row adds. */
typedef struct {
    float log, error;
} LossMix;

/* What the search minimises for classes. A count of errors alone would give it no slope. */
LossMix loss_mix(int64_t loss);
