/* The normal equations and their Cholesky factor, whose diagonal holds reciprocals. */
#include "fit/least_squares.h"

#include <string.h>

static size_t triangle(size_t rows) {
    return rows * (rows + 1) / 2;
}

LeastSquares least_squares_open(uint32_t most, Region *region, int node) {
    return (LeastSquares){0, region_take(region, node, triangle(most + 1), sizeof(double)),
                          region_take(region, node, triangle(most + 1), sizeof(double))};
}

void least_squares_begin(LeastSquares *system, uint32_t count) {
    system->count = count;
    memset(system->normal, 0, triangle(count + 1) * sizeof(double));
}

void least_squares_add(const LeastSquares *system, const Doubles *kernels,
                       const double *const *columns, size_t rows) {
    for (uint32_t i = 0; i <= system->count; i++)
        kernels->dots(columns[i], columns, i + 1, rows, normal_row(system, i));
}

uint32_t least_squares_factor(const LeastSquares *system, const double *added,
                              double least_novelty) {
    const uint32_t count = system->count;
    double *restrict column = system->factor + triangle(count);
    uint32_t kept = 0;
    memcpy(system->factor, system->normal, triangle(count) * sizeof(double));
    for (uint32_t j = 0; j < count; j++) {
        double *diagonal = system->factor + triangle(j) + j;
        const double pivot = *diagonal + (added ? added[j] : 0);
        const bool novel = pivot > least_novelty * normal_row(system, j)[j] && pivot < INFINITY;
        const double scale = *diagonal = novel ? 1 / sqrt(pivot) : 0;
        kept += novel;
        for (uint32_t i = j + 1; i < count; i++) {
            double *restrict row = system->factor + triangle(i);
            const double own = column[i] = row[j] = novel ? row[j] * scale : 0;
            for (size_t k = j + 1; k <= i; k++)
                row[k] -= own * column[k];
        }
    }
    return kept;
}

void least_squares_solve(const LeastSquares *system, double *restrict vector) {
    for (uint32_t i = 0; i < system->count; i++) {
        const double *row = system->factor + triangle(i);
        double sums[2] = {vector[i], 0};
        for (uint32_t j = 0; j < i; j++)
            sums[j % 2] -= row[j] * vector[j];
        vector[i] = row[i] != 0 ? (sums[0] + sums[1]) * row[i] : 0;
    }
    for (uint32_t i = system->count; i--;) {
        const double *row = system->factor + triangle(i), own = vector[i] *= row[i];
        for (size_t j = 0; row[i] != 0 && j < i; j++)
            vector[j] -= row[j] * own;
    }
}

double least_squares_solution(const LeastSquares *system, double *solution) {
    const double *side = normal_row(system, system->count);
    least_squares_solve(system, memcpy(solution, side, system->count * sizeof *solution));
    double product = 0;
    for (uint32_t i = 0; i < system->count; i++)
        product += solution[i] != 0 ? solution[i] * side[i] : 0;
    return product;
}

void least_squares_invert(const LeastSquares *system, double *inverse) {
    for (uint32_t i = 0; i < system->count; i++, inverse += system->count) {
        memset(inverse, 0, system->count * sizeof *inverse);
        inverse[i] = 1;
        least_squares_solve(system, inverse);
    }
}
