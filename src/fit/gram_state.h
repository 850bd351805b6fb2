/* What the files behind gram.h share. */
#pragma once

#include "fit/algebra.h"
#include "fit/least_squares.h"

struct GramFitter {
    const Algebra *algebra;
    const Scoring *scoring;
    const Columns *columns;
    FitPolicy policy;
    size_t rows;      /* with the padding */
    uint32_t outputs; /* 1, or an indicator for each class */
    float *roots, total;
    const float *targets[MOST_READOUT_CLASSES]; /* centred and weighted, as terms are */
    float priors[MOST_READOUT_CLASSES];
    double inverse_squares[MOST_READOUT_CLASSES]; /* of the targets; 0 for a constant one */

    /* Scratch. */
    double *sums, *transposed, *mixing;
    LeastSquares *classes;
    float *basis_factors, *fit_factors, *mixing_factors;
    float *chunks; /* two blocks with a column for each output, and one more column */
};

/* The arrays in Gram.numbers. All but the first go by the order in `kept`. With G their Gram matrix
 * and L its Cholesky factor, the columns times the transpose of L^-1 are orthonormal. */
typedef struct {
    double *products;             /* [register][register, then output] */
    double *inverse;              /* [k][k]: L^-1 */
    double *diagonal;             /* [k]: of G^-1 */
    double *squares;              /* [k]: of G */
    double *coordinates;          /* [output][k]: of each target in the orthonormal basis */
    double *weights;              /* [output][k]: of the columns */
    size_t width, products_width; /* the registers, and the length of a row of products */
    size_t stride;                /* of the other rows, which end in zeros up to a whole vector */
} GramArrays;

static inline GramArrays gram_arrays(const GramFitter *fitter, const Gram *gram) {
    const size_t width = fitter->scoring->width, outputs = fitter->outputs,
                 stride = roundup(width, SCREEN_WIDTH);
    double *products = (double *)gram->numbers, *inverse = products + stride * (width + outputs);
    double *diagonal = inverse + width * stride, *coordinates = diagonal + 2 * stride;
    return (GramArrays){products,    inverse,
                        diagonal,    diagonal + stride,
                        coordinates, coordinates + outputs * stride,
                        width,       width + outputs,
                        stride};
}

/* About how far off an inner product in float32 can be, as a share of its columns' lengths. */
#define PRODUCT_ERROR 3e-7

/* Adds the inner products of all of `a` with all of `b` over all rows to sums[a][b]. */
void gram_products(const GramFitter *fitter, double *sums, ColumnList a, ColumnList b);
