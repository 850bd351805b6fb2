/* Ridge and logistic regression on the principal components of standardised columns. A penalty on
 * the weights is the same there, and each component can be fitted by itself. */
#include "fit/ridge.h"

#include "fit/eigen.h"
#include "fit/logistic.h"

/* Ridges from next to nothing up to one that leaves little but the mean, as shares of the rows. */
static const float least_ridge = 1e-5F, most_ridge = 32, ridge_ratio = 1.778F, no_ridge = 1e-9F;

enum { FOLDS = 5, LEAST_STEPS = 12, MOST_STEPS = 400, FOLD_STEPS_DIVISOR = 4, CORRECTIONS = 2 };
static const double logistic_effort = 1e9; /* multiplications */

typedef struct {
    const Algebra *algebra;
    const FitProblem *problem;
    Block standard, basis, work; /* the last has a column for each output */
    float *roots, *targets, *scratch, *spare, total;
    double *products, *axes; /* [component][standard column] */
    float *factors;          /* as Logistic.estimate, and room for its lookahead */
    uint32_t kept[MOST_RIDGE_COLUMNS];
    float means[MOST_RIDGE_COLUMNS], scales[MOST_RIDGE_COLUMNS], squares[MOST_RIDGE_COLUMNS];
    float row[MOST_RIDGE_COLUMNS + 1];
} Ridge;

static float dot(const Ridge *ridge, const float *x, float *y) {
    float result;
    ridge->algebra->dots(&result, x, (Block){y, 0, ridge->basis.rows, 1});
    return result;
}

static void standardise(Ridge *ridge) {
    const FitProblem *problem = ridge->problem;
    write_roots(ridge->roots, problem->weights, problem->rows);
    ridge->total = dot(ridge, ridge->roots, ridge->roots);
    for (uint32_t term = 0; term < problem->count; term++) {
        const uint32_t k = ridge->standard.count;
        float *column = column_of(ridge->standard, k);
        const Moments moments = ridge->algebra->centre(column, problem->terms[term], ridge->roots,
                                                       ridge->total, ridge->basis.rows);
        if (!is_usable(moments, ridge->total))
            continue;
        ridge->kept[k] = term;
        ridge->means[k] = moments.mean;
        ridge->scales[k] = sqrtf(ridge->total / moments.squares);
        for (size_t row = 0; row < ridge->basis.rows; row++)
            column[row] *= ridge->scales[k];
        ridge->standard.count++;
    }
}

static void find_components(Ridge *ridge) {
    const uint32_t count = ridge->basis.count = ridge->standard.count;
    const float *columns[MOST_RIDGE_COLUMNS];
    for (uint32_t k = 0; k < count; k++)
        columns[k] = column_of(ridge->standard, k);
    for (ColumnList list = {columns, count}; list.first < ridge->basis.rows;
         list.first += CHUNK_ROWS)
        ridge->algebra->products(ridge->products, list, list,
                                 MIN(CHUNK_ROWS, ridge->basis.rows - list.first));
    eigen_vectors(ridge->products, count, ridge->axes);
    for (size_t k = 0; k < count; k++) {
        float *component = column_of(ridge->basis, k);
        for (size_t j = 0; j < count; j++)
            ridge->row[j] = (float)ridge->axes[k * count + j];
        ridge->algebra->combine(component, NULL, ridge->standard, ridge->row);
        ridge->squares[k] = dot(ridge, component, component);
    }
}

/* Leaves the factors, and in `work` the residuals of fits without each row. Returns the sum of
 * their squares. Rounding leaves the components not quite orthogonal, which further rounds mend. */
static float regress(const Ridge *ridge, float share, float *row) {
    const Algebra *algebra = ridge->algebra;
    const Block basis = ridge->basis;
    const float penalty = share * ridge->total;
    float *residuals = memcpy(ridge->work.values, ridge->targets, basis.rows * sizeof(float));
    memset(ridge->factors, 0, basis.count * sizeof(float));
    for (int round = 0; round < (share < least_ridge ? 1 + CORRECTIONS : 1); round++) {
        algebra->dots(row, residuals, basis);
        for (uint32_t k = 0; k < basis.count; k++) {
            row[k] = (penalty * ridge->factors[k] - row[k]) / (ridge->squares[k] + penalty);
            ridge->factors[k] -= row[k];
        }
        algebra->combine(residuals, residuals, basis, row);
    }
    for (uint32_t k = 0; k < basis.count; k++)
        row[k] = -1 / (ridge->squares[k] + penalty);
    algebra->combine(ridge->scratch, ridge->spare, ridge->standard, row);
    for (size_t at = 0; at < basis.rows; at++)
        residuals[at] = ridge->scratch[at] > LEAST_FREEDOM ? residuals[at] / ridge->scratch[at]
                                                           : ridge->targets[at];
    return dot(ridge, residuals, residuals);
}

/* The ridge is the one with the least leave-one-out error. For the leverages, the standard columns
 * give way to the squares of the components. */
static void fit_numbers(Ridge *ridge, float *held_out) {
    const FitProblem *problem = ridge->problem;
    const Block basis = ridge->basis;
    const Moments moments = ridge->algebra->centre(ridge->targets, problem->targets, ridge->roots,
                                                   ridge->total, basis.rows);
    for (size_t at = 0; at < basis.count * basis.stride; at++)
        ridge->standard.values[at] = basis.values[at] * basis.values[at];
    for (size_t row = 0; row < basis.rows; row++)
        ridge->spare[row] = 1 - ridge->roots[row] * ridge->roots[row] / ridge->total;
    float best = no_ridge, least = regress(ridge, best, ridge->row), share = least_ridge;
    while (share < most_ridge) {
        const float squares = regress(ridge, share, ridge->row);
        best = squares < least ? share : best;
        least = fminf(least, squares);
        share *= ridge_ratio;
    }
    regress(ridge, best, ridge->row);
    ridge->factors[basis.count] = moments.mean;
    for (size_t row = 0; row < problem->rows; row++)
        held_out[row] = problem->targets[row] -
                        (ridge->roots[row] > 0 ? ridge->work.values[row] / ridge->roots[row] : 0);
}

/* The prior is a standard normal one on each weight, or for two classes on their difference. Fold
 * FOLDS leaves out no row. */
static void descend_without(Ridge *ridge, size_t fold, int steps) {
    const size_t classes = ridge->work.count, width = ridge->basis.count + 1;
    const float precision = classes == 2 ? 2 : 1;
    float inverse_squares[MOST_RIDGE_COLUMNS], decays[MOST_RIDGE_COLUMNS];
    for (uint32_t k = 0; k < ridge->basis.count; k++) {
        inverse_squares[k] = 1 / (ridge->squares[k] + 2 * precision);
        decays[k] = precision * inverse_squares[k];
    }
    for (size_t row = 0; row < ridge->basis.rows; row++)
        ridge->spare[row] = row % FOLDS == fold ? 0 : ridge->roots[row];
    memset(ridge->factors, 0, classes * width * sizeof(float));
    logistic_descend(&(Logistic){ridge->algebra, ridge->basis, ridge->work, ridge->problem->targets,
                                 ridge->spare, ridge->total, inverse_squares, decays,
                                 ridge->factors, ridge->factors + classes * width, ridge->row,
                                 ridge->scratch},
                     steps);
}

static void fit_classes(Ridge *ridge, float *held_out) {
    const size_t rows = ridge->problem->rows, classes = ridge->work.count,
                 count = ridge->basis.count;
    const int steps = (int)fmin(
        fmax(logistic_effort / (double)(rows * classes * (count + 16)), LEAST_STEPS), MOST_STEPS);
    for (size_t fold = 0; fold < FOLDS; fold++) {
        descend_without(ridge, fold, steps / FOLD_STEPS_DIVISOR);
        for (size_t i = 0; i < classes; i++) {
            const float *factors = ridge->factors + i * (count + 1);
            ridge->algebra->combine(ridge->scratch, NULL, ridge->basis, factors);
            for (size_t row = fold; row < rows; row += FOLDS)
                held_out[i * rows + row] =
                    factors[count] +
                    (ridge->roots[row] > 0 ? ridge->scratch[row] / ridge->roots[row] : 0);
        }
    }
    descend_without(ridge, FOLDS, steps);
}

static void write_weights(const Ridge *ridge, double *weights) {
    const size_t count = ridge->basis.count, terms = ridge->problem->count;
    for (size_t output = 0; output < ridge->work.count; output++, weights += terms + 1) {
        const float *factors = ridge->factors + output * (count + 1);
        memset(weights, 0, terms * sizeof *weights);
        weights[terms] = factors[count];
        for (size_t j = 0; j < count; j++) {
            double *weight = &weights[ridge->kept[j]];
            for (size_t k = 0; k < count; k++)
                *weight += factors[k] * ridge->axes[k * count + j] * ridge->scales[j];
            weights[terms] -= *weight * ridge->means[j];
        }
    }
}

bool ridge_fit(const lineal_settings *resolved, const FitProblem *problem, double *weights,
               float *held_out) {
    assert(problem->count <= MOST_RIDGE_COLUMNS);
    const size_t stride = stride_for(problem->rows), rows = roundup(problem->rows, ROW_GRAIN),
                 count = problem->count, outputs = MAX(problem->classes, 1);
    Region region = {0};
    float *memory = region_take(&region, ANY_NODE, 4 + outputs + 2 * count, stride * sizeof(float));
    double *square = region_take(&region, ANY_NODE, 2 * count, count * sizeof(double));
    float *factors = region_take(&region, ANY_NODE, 2 * outputs, (count + 1) * sizeof(float));
    const bool made = !region.failed;
    if (made) {
        Ridge ridge = {algebra_for(resolved),
                       problem,
                       .standard = {memory + (4 + outputs) * stride, stride, rows, 0},
                       .basis = {memory + (4 + outputs + count) * stride, stride, rows, 0},
                       .work = {memory + 4 * stride, stride, rows, outputs},
                       .roots = memory,
                       .targets = memory + stride,
                       .scratch = memory + 2 * stride,
                       .spare = memory + 3 * stride,
                       .products = square,
                       .axes = square + count * count,
                       .factors = factors};
        standardise(&ridge);
        find_components(&ridge);
        (problem->classes ? fit_classes : fit_numbers)(&ridge, held_out);
        write_weights(&ridge, weights);
    }
    region_release(&region);
    return made;
}
