/* The operations on whole columns that a readout is fitted with. Each instruction set has them, and
 * all give the same bits. */
#pragma once

#include "fit/fit.h"

/* Adjacent columns. `rows` is a multiple of ROW_GRAIN. */
typedef struct {
    float *values;
    size_t stride, rows;
    uint32_t count;
} Block;

typedef struct {
    float mean, squares;
} Moments;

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
    /* to = from + the sum of factor times column; `from` may be NULL or `to`. */
    void (*combine)(float *to, const float *from, Block block, const float *factors);
    /* 1 less each row's leverage under an orthogonal basis and a constant. */
    void (*freedom)(float *to, Block basis, const float *inverse_squares, const float *roots,
                    float total);
    /* Turns residuals into those of fits that each left one row out, and `targets` into those
     * fits' predictions. A row that a term fits all alone is predicted by the mean. */
    void (*leave_out)(float *residuals, float *targets, const float *freedom, size_t rows);
    /* The sum over rows of (leverage / freedom) squared, each at most 81. */
    float (*fragility)(const float *freedom, size_t rows);
    /* Each row's loss, given a score for each class that still lacks its bias. The scores
     * become the slopes of the log loss. */
    void (*judge)(float *to, Block scores, const float *biases, const float *targets,
                  const float *roots, LossMix mix);
} Algebra;

extern const Algebra algebra_scalar, algebra_baseline, algebra_avx2, algebra_avx512;
