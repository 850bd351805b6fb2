/* Least squares on given terms, with or without a ridge. */
#include "fit/linear.h"

/* Rounding in the normal equations could account for less of a term. */
static const double least_novelty = 1e-13;

/* Ridges up to one that leaves little but the mean, as shares of each term's squares. */
static const double least_ridge = 1e-5, most_ridge = 32, ridge_ratio = 3.2;

/* The intercept is unknown 0, so that the terms are centred by its elimination. */
static void add_rows(Fitter *fitter, const Sample *sample, LinearModel model) {
    Expression *expression = &fitter->expression;
    const Evaluation *evaluation = &fitter->evaluation;
    NodeId roots[1 + MOST_PARAMETERS] = {expression_leaf(expression, NODE_FEATURE, FEATURE_ROOT)};
    for (uint32_t i = 0; i <= model.count; i++)
        roots[1 + i] = expression_apply(
            expression, LINEAL_MUL, *roots,
            i < model.count ? model.terms[i]
                            : expression_leaf(expression, NODE_FEATURE, FEATURE_TARGET));
    fitter_bind_columns(fitter, sample, roots, model.count + 2);
    least_squares_begin(&fitter->system, model.count + 1);
    for (size_t first = 0; first < sample->rows; first += evaluation->block_rows) {
        const size_t rows = MIN(sample->rows - first, evaluation->block_rows);
        evaluation_run(evaluation, 0, evaluation->count, first, rows);
        least_squares_add(&fitter->system, evaluation->kernels, fitter->columns, rows);
    }
}

/* Returns the degrees of freedom, and gives the sum of the squared errors. */
static double solve(const Fitter *fitter, double ridge, double *solution, double *squares) {
    const LeastSquares *system = &fitter->system;
    const size_t count = system->count;
    double added[MOST_PARAMETERS] = {0};
    for (size_t i = 1; ridge > 0 && i < count; i++) {
        const double *row = normal_row(system, i), spread = row[i] - *row * *row / *system->normal;
        added[i] = spread > least_novelty * row[i] && spread < INFINITY ? ridge * spread : 0;
    }
    double freedom = least_squares_factor(system, added, least_novelty);
    *squares = normal_row(system, count)[count] - least_squares_solution(system, solution);
    if (ridge > 0)
        least_squares_invert(system, fitter->inverse);
    for (size_t i = 1; ridge > 0 && i < count; i++) {
        freedom -= added[i] * fitter->inverse[i * count + i];
        *squares -= added[i] * solution[i] * solution[i];
    }
    return freedom;
}

double linear_fit(Fitter *fitter, const Sample *sample, LinearModel model, double *weights) {
    double solution[MOST_PARAMETERS], squares, rows = 0, best = 0, least = INFINITY, ridge = 0;
    add_rows(fitter, sample, model);
    for (size_t row = 0; row < sample->rows; row++)
        rows += sample->roots[row] > 0;
    while (model.ridge && ridge < most_ridge) {
        const double left = rows - solve(fitter, ridge, solution, &squares),
                     estimate = left > 1 ? fmax(squares, 0) / (left * left) : INFINITY;
        best = estimate < least || isinf(least) ? ridge : best;
        least = fmin(least, estimate);
        ridge = fmax(ridge * ridge_ratio, least_ridge);
    }
    const double freedom = solve(fitter, best, solution, &squares);
    const LeastSquares *system = &fitter->system;
    const double rounding = least_novelty * sqrt(normal_row(system, system->count)[system->count]);
    for (uint32_t i = 0; i <= model.count; i++) {
        const size_t own = i < model.count ? i + 1 : 0;
        const double part = fabs(solution[own]) * sqrt(normal_row(system, own)[own]);
        weights[i] = model.ridge && part < rounding ? 0 : solution[own];
    }
    return freedom;
}

NodeId linear_formula(Expression *expression, LinearModel model, const double *weights) {
    NodeId sum = 0;
    for (uint32_t i = 0; i < model.count; i++)
        if (weights[i] != 0)
            sum = expression_apply(expression, LINEAL_ADD, sum,
                                   expression_times(expression, weights[i], model.terms[i]));
    return expression_apply(expression, LINEAL_ADD, sum,
                            expression_constant(expression, weights[model.count]));
}
