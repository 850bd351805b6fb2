/* The operations on whole columns that a readout is fitted with. Each instruction set has them, and
 * all give the same bits. */
#pragma once

#include "fit/gram.h"

/* Adjacent columns. `rows` is a multiple of ROW_GRAIN. */
typedef struct {
    float *values;
    size_t stride, rows;
    uint32_t count;
} Block;

static inline float *column_of(Block block, size_t index) {
    return block.values + index * block.stride;
}

typedef struct {
    float mean, squares, peak; /* the sum of the squares, and the largest of them */
} Moments;

/* Any columns, from row `first`. */
typedef struct {
    const float *const *columns;
    uint32_t count;
    size_t first;
} ColumnList;

/* Sums in float32 run over at most this many rows, and are then added up in double. So many rows of
 * a few columns also stay in L1. */
enum { CHUNK_ROWS = 1024 };

/* Factors come for this many outputs at a time: [output / 4][column][output % 4]. */
enum { OUTPUT_GROUP = 4 };

static inline size_t factor_index(uint32_t output, uint32_t column, uint32_t columns) {
    return (output / OUTPUT_GROUP * columns + column) * OUTPUT_GROUP + output % OUTPUT_GROUP;
}

/* How much of each loss a classified row adds. */
typedef struct {
    float log, error;
} LossMix;

/* What the search minimises for classes. A count of errors alone would give it no slope. */
static inline LossMix loss_mix(int64_t loss) {
    return loss == LOSS_LOG ? (LossMix){1, 0} : (LossMix){1.0F / 16, 1};
}

/* A term is new if more than this share of its sum of squares lies outside the others' span. */
#define LEAST_NOVELTY 3e-5

/* Fills in all of a Gram but its loss and `unexplained`, from its products. */
typedef void Factoring(const GramFitter *fitter, Gram *gram);

/* Columns are kept multiplied by `roots`, the square roots of the rows' weights. A row whose root
 * is 0 is padding, and what the inputs hold there does not matter. */
typedef struct {
    /* Writes the values less their weighted mean. `total` is the sum of the weights. */
    Moments (*centre)(float *to, const float *values, const float *roots, float total, size_t rows);
    /* The same for a column that is 1 where `targets` is `label`. */
    Moments (*centre_class)(float *to, const float *targets, float label, const float *roots,
                            float total, size_t rows);
    void (*dots)(float *dots, const float *x, Block block);
    float (*absolute_dot)(const float *x, const float *y, size_t rows);
    /* The sum of Huber's losses of errors that are multiplied by their roots. */
    float (*huber)(const float *errors, const float *roots, float threshold, size_t rows);
    /* to = from + the sum of factor times column; `from` may be NULL or `to`. */
    void (*combine)(float *to, const float *from, Block block, const float *factors);
    /* Adds the inner product of a[i] and b[j] over `rows` to sums[i * b.count + j]. Its bits depend
     * on those two columns alone, and not on which is which. */
    void (*products)(double *sums, ColumnList a, ColumnList b, size_t rows);
    /* Each column of `to` = the sum of factor times column. */
    void (*multiply)(Block to, ColumnList from, const float *factors);
    /* 1 less each row's leverage under a constant and an orthonormal basis, which lower triangular
     * `factors` make of the columns. */
    void (*freedom)(float *to, ColumnList from, const float *factors, const float *roots,
                    float total, size_t rows);
    /* Gives the residuals of fits that each left one row out, and turns `fitted` into those fits'
     * predictions. A row that a term fits all alone is predicted by the mean. */
    void (*leave_out)(float *residuals, float *fitted, const float *targets, const float *freedom,
                      size_t rows);
    /* The sum over rows of (leverage / freedom) squared, each at most 81. */
    float (*fragility)(const float *freedom, size_t rows);
    /* Each row's loss, given a score for each class that still lacks its bias. The scores
     * become the slopes of the log loss. */
    void (*judge)(float *to, Block scores, const float *biases, const float *targets,
                  const float *roots, LossMix mix);
    Factoring *factor;
    Screening *screen;
} Algebra;

extern const Algebra algebra_scalar, algebra_baseline, algebra_avx2, algebra_avx512;

static inline const Algebra *algebra_for(const lineal_settings *resolved) {
    static const Algebra *const by_isa[] = {
        [ISA_BASELINE] = &algebra_baseline,
#ifdef __x86_64__
        [ISA_AVX2] = &algebra_avx2,
        [ISA_AVX512] = &algebra_avx512,
#endif
    };
    return backend_table[resolved->backend].tiled ? by_isa[resolved->isa] : &algebra_scalar;
}
