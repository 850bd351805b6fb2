/* Evaluating an expression in double precision, a block of rows at a time. */
#pragma once

#include "exec/doubles.h"
#include "expression/expression.h"

/* A large expression gets fewer. */
enum { MOST_BLOCK_ROWS = 128 };

typedef struct {
    const Doubles *kernels;
    const Extensions *own;
    DoubleStep *steps;
    DoubleOperand *places; /* by node */
    double *memory, **spare;

    /* Of the roots that were prepared last. */
    size_t block_rows;
    uint32_t count, first_count; /* steps in all, and up to the first root */
    double work[2];              /* of those steps on a row, in additions */
} Evaluation;

/* For graphs of so many nodes. Only the back end and instruction set of `resolved` matter, and only
 * for speed; it may be NULL. Test region->failed afterwards. */
Evaluation evaluation_open(const lineal_settings *resolved, const Extensions *own,
                           uint32_t capacity, Region *region, int node);

/* Gives the aligned column of a feature. */
typedef const double *FeatureSource(const void *context, uint32_t feature);

/* After this the graph is not needed. Each root's values will be in its block in `results`. */
void evaluation_prepare(Evaluation *evaluation, Expression *expression, const NodeId *roots,
                        uint32_t count, uint32_t parameters, FeatureSource *source,
                        const void *context, const double **results);

void evaluation_set_parameter(const Evaluation *evaluation, uint32_t index, double value);

/* Runs steps `from` up to `to`, on up to block_rows rows from `first`. */
static inline void evaluation_run(const Evaluation *evaluation, uint32_t from, uint32_t to,
                                  size_t first, size_t rows) {
    evaluation->kernels->run(evaluation->steps + from, to - from, first,
                             roundup(rows, DOUBLE_GRAIN), evaluation->own);
}
