/* The weights of a readout, by Gram-Schmidt, which keeps the digits that a model needs. */
#include "fit/fit.h"

#include "exec/results.h"
#include "fit/discriminant.h"
#include "fit/logistic.h"

enum { COLUMNS = MOST_TERMS + EXTRA_TERMS };

/* The share of a term's sum of squares below which float32 cannot tell it from a sum of the terms
 * before it. */
static const float least_novelty = 1e-5F;

/* Stopping early is part of what keeps a logistic fit's weights small. */
enum { LEAST_DESCENTS = 4, MOST_DESCENTS = 50 };

struct Fit {
    const Algebra *algebra;
    FitPolicy policy;
    float *memory;
    float *projections;          /* [output][basis column]: the least-squares factor, negated */
    float *estimate, *lookahead; /* [class][basis column, then bias]: of a logistic fit */
    double *mixing;              /* [class][class]: from fitted indicators to scores */

    /* Of the last problem. Basis column k is term kept[k], centred, plus links[k] times those
     * before it. */
    float *roots, *scratch, total;
    Block basis, targets, residuals;
    uint32_t kept[COLUMNS];
    float means[COLUMNS], inverse_squares[COLUMNS], links[COLUMNS][COLUMNS];
    float target_means[MOST_READOUT_CLASSES], biases[MOST_READOUT_CLASSES];
};

FitProblem readout_problem(const Scoring *scoring, const Columns *columns,
                           const float *const *terms, size_t first, size_t rows) {
    const float *weights = row_weights(scoring, columns);
    return (FitProblem){terms,
                        scoring->width,
                        scoring->classes,
                        column_targets(columns) + first,
                        weights ? weights + first : NULL,
                        rows};
}

Fit *fit_open(const lineal_settings *resolved, FitPolicy policy, uint32_t terms, uint32_t classes,
              size_t rows, Region *region, int node) {
    size_t outputs = MAX(classes, 1);
    Fit *fit = region_take(region, node, 1, sizeof *fit);
    if (!fit)
        return NULL;
    fit->algebra = algebra_for(resolved);
    fit->policy = policy;
    fit->memory =
        region_take(region, node, 2 + 2 * outputs + terms, stride_for(rows) * sizeof(float));
    fit->projections = region_take(region, node, outputs * COLUMNS, sizeof(float));
    fit->estimate = region_take(region, node, 2 * outputs * (COLUMNS + 1), sizeof(float));
    fit->lookahead = fit->estimate ? fit->estimate + outputs * (COLUMNS + 1) : NULL;
    fit->mixing = region_take(region, node, outputs * outputs, sizeof(double));
    return region->failed ? NULL : fit;
}

static float dot(const Fit *fit, const float *x, float *y) {
    float result;
    fit->algebra->dots(&result, x, (Block){y, 0, fit->basis.rows, 1});
    return result;
}

static void lay_out(Fit *fit, const FitProblem *problem) {
    const size_t stride = stride_for(problem->rows), rows = roundup(problem->rows, ROW_GRAIN);
    const uint32_t outputs = MAX(problem->classes, 1);
    float *roots = fit->roots = fit->memory;
    fit->scratch = roots + stride;
    fit->targets = (Block){fit->scratch + stride, stride, rows, outputs};
    fit->residuals = (Block){column_of(fit->targets, outputs), stride, rows, outputs};
    fit->basis = (Block){column_of(fit->residuals, outputs), stride, rows, 0};
    write_roots(roots, problem->weights, problem->rows);
    fit->total = dot(fit, roots, roots);
}

/* to = from, less what the basis explains of it. */
static void project_out(const Fit *fit, float *to, const float *from, float *factors) {
    fit->algebra->dots(factors, from, fit->basis);
    for (uint32_t k = 0; k < fit->basis.count; k++)
        factors[k] *= -fit->inverse_squares[k];
    fit->algebra->combine(to, from, fit->basis, factors);
}

static void add_term(Fit *fit, const float *values, uint32_t term) {
    const uint32_t k = fit->basis.count;
    float *column = column_of(fit->basis, k);
    Moments moments = fit->algebra->centre(column, values, fit->roots, fit->total, fit->basis.rows);
    if (!is_usable(moments, fit->total))
        return;
    project_out(fit, column, column, fit->links[k]);
    float squares = dot(fit, column, column);
    if (!(squares > least_novelty * moments.squares))
        return;
    fit->kept[k] = term;
    fit->means[k] = moments.mean;
    fit->inverse_squares[k] = 1 / squares;
    fit->basis.count++;
}

static void discriminate(Fit *fit) {
    const uint32_t classes = fit->targets.count;
    for (uint32_t i = 0; i < classes; i++) {
        double scaled[COLUMNS];
        for (uint32_t k = 0; k < fit->basis.count; k++)
            scaled[k] =
                fit->projections[i * COLUMNS + k] / ((double)fit->inverse_squares[k] * fit->total);
        for (uint32_t j = 0; j <= i; j++) {
            double covariance = 0;
            for (uint32_t k = 0; k < fit->basis.count; k++)
                covariance += scaled[k] * fit->projections[j * COLUMNS + k];
            fit->mixing[i * classes + j] = covariance;
        }
    }
    discriminant(classes, fit->target_means, fit->policy.ridge, fit->mixing, fit->biases);
}

static void solve(Fit *fit, const FitProblem *problem) {
    const Algebra *algebra = fit->algebra;
    lay_out(fit, problem);
    for (uint32_t term = 0; term < problem->count; term++)
        if (problem->terms[term])
            add_term(fit, problem->terms[term], term);
    for (uint32_t output = 0; output < fit->targets.count; output++) {
        float *targets = column_of(fit->targets, output);
        Moments moments = problem->classes
                              ? algebra->centre_class(targets, problem->targets, (float)output,
                                                      fit->roots, fit->total, fit->basis.rows)
                              : algebra->centre(targets, problem->targets, fit->roots, fit->total,
                                                fit->basis.rows);
        fit->target_means[output] = moments.mean;
        project_out(fit, column_of(fit->residuals, output), targets,
                    fit->projections + output * COLUMNS);
    }
    if (problem->classes)
        discriminate(fit);
}

LossMix loss_mix(int64_t loss) {
    return loss == LOSS_LOG ? (LossMix){1, 0} : (LossMix){1.0F / 16, 1};
}

/* From factors of the basis, which it uses up, to weights of the terms. */
static void unwind(const Fit *fit, double *factors, double intercept, uint32_t terms,
                   double *weights) {
    memset(weights, 0, terms * sizeof *weights);
    for (uint32_t k = fit->basis.count; k--;) {
        for (uint32_t earlier = 0; earlier < k; earlier++)
            factors[earlier] += factors[k] * fit->links[k][earlier];
        weights[fit->kept[k]] = factors[k];
        intercept -= factors[k] * fit->means[k];
    }
    weights[terms] = intercept;
}

static void start_from_discriminant(Fit *fit) {
    const uint32_t classes = fit->targets.count;
    for (uint32_t i = 0; i < classes; i++) {
        float *own = fit->estimate + (size_t)i * (fit->basis.count + 1);
        for (uint32_t k = 0; k < fit->basis.count; k++) {
            double factor = 0;
            for (uint32_t j = 0; j < classes; j++)
                factor -= fit->mixing[i * classes + j] * fit->projections[j * COLUMNS + k];
            own[k] = (float)factor;
        }
        own[fit->basis.count] = fit->biases[i];
    }
}

static void descend(Fit *fit, const FitProblem *problem, double effort) {
    float decays[COLUMNS], slopes[COLUMNS + 1];
    for (uint32_t k = 0; k < fit->basis.count; k++)
        decays[k] = 1 / (fit->total + 4);
    const double work = (double)problem->rows * problem->classes * (fit->basis.count + 16);
    logistic_descend(&(Logistic){fit->algebra, fit->basis, fit->residuals, problem->targets,
                                 fit->roots, fit->total, fit->inverse_squares, decays,
                                 fit->estimate, fit->lookahead, slopes, fit->scratch},
                     (int)fmin(fmax(effort / work, LEAST_DESCENTS), MOST_DESCENTS));
}

void fit_freedom(const Fit *fit, float *freedom) {
    for (size_t row = 0; row < fit->basis.rows; row++)
        freedom[row] = 1 - fit->roots[row] * fit->roots[row] / fit->total;
    for (uint32_t k = 0; k < fit->basis.count; k++) {
        const float *column = column_of(fit->basis, k);
        for (size_t row = 0; row < fit->basis.rows; row++)
            freedom[row] -= column[row] * column[row] * fit->inverse_squares[k];
    }
}

void fit_weights(Fit *fit, const FitProblem *problem, double effort, double *weights) {
    solve(fit, problem);
    double factors[COLUMNS];
    if (!problem->classes) {
        float correction[COLUMNS]; /* rounding leaves the basis not quite orthogonal */
        project_out(fit, fit->scratch, fit->residuals.values, correction);
        for (uint32_t k = 0; k < fit->basis.count; k++)
            factors[k] = -(double)fit->projections[k] - correction[k];
        unwind(fit, factors, fit->target_means[0], problem->count, weights);
        return;
    }
    start_from_discriminant(fit);
    descend(fit, problem, effort);
    for (uint32_t i = 0; i < problem->classes; i++) {
        const float *own = fit->estimate + (size_t)i * (fit->basis.count + 1);
        for (uint32_t k = 0; k < fit->basis.count; k++)
            factors[k] = own[k];
        unwind(fit, factors, own[fit->basis.count], problem->count,
               weights + i * (problem->count + 1));
    }
}
