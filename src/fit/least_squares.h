/* Linear least squares in double precision, by the Cholesky factor of the normal equations. Every
 * fit outside the search's inner products (gram.h) is solved here. */
#pragma once

#include "exec/doubles.h"

/* Only lower triangles are kept. Row `count` of the normal equations is the right-hand side's. */
typedef struct {
    uint32_t count;
    double *normal, *factor;
} LeastSquares;

/* For up to `most` unknowns. Test region->failed afterwards. */
LeastSquares least_squares_open(uint32_t most, Region *region, int node);

static inline double *normal_row(const LeastSquares *system, uint32_t index) {
    return system->normal + (size_t)index * (index + 1) / 2;
}

/* Empties it, for so many unknowns. */
void least_squares_begin(LeastSquares *system, uint32_t count);

/* Adds rows: a column for each unknown, and then the right-hand side. */
void least_squares_add(const LeastSquares *system, const Doubles *kernels,
                       const double *const *columns, size_t rows);

/* Factors the equations with `added` on their diagonal, which may be NULL. An unknown is left out,
 * and always gets 0, if less than the share `least_novelty` of its column's squares lies outside
 * the span of those before it. Returns how many are kept. */
uint32_t least_squares_factor(const LeastSquares *system, const double *added,
                              double least_novelty);

static inline bool least_squares_kept(const LeastSquares *system, uint32_t index) {
    return system->factor[(size_t)index * (index + 3) / 2] != 0;
}

/* Solves the factored equations for this right-hand side, in place. */
void least_squares_solve(const LeastSquares *system, double *vector);

/* The same for their own right-hand side. Returns its inner product with the solution, which
 * without anything added is the fall in the sum of squares. */
double least_squares_solution(const LeastSquares *system, double *solution);

/* Writes their inverse, `count` by `count`. */
void least_squares_invert(const LeastSquares *system, double *inverse);
