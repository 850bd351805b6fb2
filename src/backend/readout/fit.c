/* The linear readout. */
#include "backend/readout/fit.h"

#include "backend/results.h"
#include "backend/scalar/kernels.h"

enum { COLUMNS = MOST_TERMS + EXTRA_TERMS };

/* Shares of a term's sum of squares below which float32 cannot tell it from a constant, or from a
 * sum of the terms before it. */
static const float least_variation = 1e-9F, least_novelty = 1e-5F;

/* Added to the variance within classes, as a share of the total, so that separable classes keep
 * finite scores. */
static const double ridge = 1e-3;

struct Fit {
    float *memory;
    float *projections; /* [output][basis column]: the least-squares factor, negated */
    double *mixing;     /* [class][class]: from fitted indicators to scores */

    /* Of the last problem. Basis column k is term kept[k], centred, plus links[k] times those
     * before it. */
    const Algebra *algebra;
    float *roots, *scratch, total;
    Block basis, targets, residuals;
    uint32_t kept[COLUMNS];
    float means[COLUMNS], inverse_squares[COLUMNS], links[COLUMNS][COLUMNS];
    float target_means[MOST_READOUT_CLASSES], biases[MOST_READOUT_CLASSES];
};

Fit *fit_open(uint32_t terms, uint32_t classes, size_t rows, Region *region, int node) {
    size_t outputs = MAX(classes, 1);
    Fit *fit = region_take(region, node, 1, sizeof *fit);
    if (!fit)
        return NULL;
    fit->memory =
        region_take(region, node, 2 + 2 * outputs + terms, stride_for(rows) * sizeof(float));
    fit->projections = region_take(region, node, outputs * COLUMNS, sizeof(float));
    fit->mixing = region_take(region, node, outputs * outputs, sizeof(double));
    return region->failed ? NULL : fit;
}

static float *column_of(Block block, uint32_t index) {
    return block.values + index * block.stride;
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
    for (size_t row = 0; !problem->weights && row < problem->rows; row++)
        roots[row] = 1;
    for (size_t row = 0; problem->weights && row < problem->rows; row++)
        roots[row] = sqrtf(problem->weights[row]);
    memset(roots + problem->rows, 0, (rows - problem->rows) * sizeof *roots);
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
    if (!(moments.squares > least_variation * moments.mean * moments.mean * fit->total &&
          moments.squares > 1e-24F && moments.squares < 1e30F))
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

/* In place, for a positive definite matrix. */
static void invert(double *matrix, size_t size) {
    for (size_t pivot = 0; pivot < size; pivot++) {
        double *lead = matrix + pivot * size, inverse = 1 / lead[pivot];
        lead[pivot] = 1;
        for (size_t k = 0; k < size; k++)
            lead[k] *= inverse;
        for (double *row = matrix; row < matrix + size * size; row += size) {
            if (row == lead)
                continue;
            double factor = row[pivot];
            row[pivot] = 0;
            for (size_t k = 0; k < size; k++)
                row[k] -= factor * lead[k];
        }
    }
}

/* With g the classes' fitted indicators less their priors, and G the covariance of g, the
 * discriminant's scores are ((1 + ridge) diag(priors) - G)^-1 g plus a bias. That needs no matrix
 * over the terms. */
static void discriminate(Fit *fit) {
    const uint32_t classes = fit->targets.count;
    const float *priors = fit->target_means;
    for (uint32_t i = 0; i < classes; i++) {
        double scaled[COLUMNS];
        for (uint32_t k = 0; k < fit->basis.count; k++)
            scaled[k] =
                fit->projections[i * COLUMNS + k] / ((double)fit->inverse_squares[k] * fit->total);
        for (uint32_t j = 0; j <= i; j++) {
            double covariance = 0;
            for (uint32_t k = 0; k < fit->basis.count; k++)
                covariance += scaled[k] * fit->projections[j * COLUMNS + k];
            fit->mixing[i * classes + j] = fit->mixing[j * classes + i] = -covariance;
        }
        fit->mixing[i * classes + i] += priors[i] > 0 ? (1 + ridge) * priors[i] : 1;
    }
    invert(fit->mixing, classes);
    for (uint32_t i = 0; i < classes; i++)
        fit->biases[i] =
            priors[i] > 0
                ? (float)(scalar_log(priors[i], 0) -
                          ((1 + ridge) * fit->mixing[i * classes + i] - 1.0 / priors[i]) / 2)
                : -1e6F;
}

static void solve(Fit *fit, const Algebra *algebra, const FitProblem *problem) {
    fit->algebra = algebra;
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

double fit_cross_validate(Fit *fit, const Algebra *algebra, const FitProblem *problem,
                          int64_t loss) {
    solve(fit, algebra, problem);
    const size_t rows = fit->basis.rows;
    algebra->freedom(fit->scratch, fit->basis, fit->inverse_squares, fit->roots, fit->total);
    for (uint32_t output = 0; output < fit->targets.count; output++)
        algebra->leave_out(column_of(fit->residuals, output), column_of(fit->targets, output),
                           fit->scratch, rows);
    if (loss == LOSS_SQUARED)
        return dot(fit, fit->residuals.values, fit->residuals.values);
    if (loss == LOSS_ABSOLUTE)
        return algebra->absolute_dot(fit->residuals.values, fit->roots, rows);
    const Block scores = fit->residuals;
    for (uint32_t i = 0; i < scores.count; i++) {
        float factors[MOST_READOUT_CLASSES];
        for (uint32_t j = 0; j < scores.count; j++)
            factors[j] = (float)fit->mixing[i * scores.count + j];
        algebra->combine(column_of(scores, i), NULL, fit->targets, factors);
    }
    algebra->judge(fit->scratch, scores, fit->biases, problem->targets, fit->roots, loss_mix(loss));
    return dot(fit, fit->scratch, fit->roots);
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

void fit_weights(Fit *fit, const Algebra *algebra, const FitProblem *problem, double *weights) {
    solve(fit, algebra, problem);
    double factors[COLUMNS];
    const uint32_t classes = problem->classes;
    if (!classes) {
        float correction[COLUMNS]; /* rounding leaves the basis not quite orthogonal */
        project_out(fit, fit->scratch, fit->residuals.values, correction);
        for (uint32_t k = 0; k < fit->basis.count; k++)
            factors[k] = -(double)fit->projections[k] - correction[k];
        unwind(fit, factors, fit->target_means[0], problem->count, weights);
    }
    for (uint32_t i = 0; i < classes; i++) {
        for (uint32_t k = 0; k < fit->basis.count; k++) {
            factors[k] = 0;
            for (uint32_t j = 0; j < classes; j++)
                factors[k] -= fit->mixing[i * classes + j] * fit->projections[j * COLUMNS + k];
        }
        unwind(fit, factors, fit->biases[i], problem->count, weights + i * (problem->count + 1));
    }
}
