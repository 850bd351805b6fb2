/* Logistic regression by Nesterov's accelerated gradient, in float32. Half the terms' inner
 * products bound the curvature (Boehning), so one factoring of those gives every step. */
#include "fit/linear.h"

#include "fit/algebra.h"

/* Of the largest step that the bound allows, which is 2. */
static const double step_length = 1.5;

/* Multiplications for one fit, so that a whole front takes about a second. */
static const double effort = 2e8;
enum { LEAST_STEPS = 32, MOST_STEPS = 100, RIDGE_STEPS_FACTOR = 4, FOLDS = 5 };

typedef struct {
    const Algebra *algebra;
    const LeastSquares *system;
    Block terms, scores; /* standardised; and a column for each class */
    float *targets, *roots, *chosen_roots, *scratch, total;
    double means[MOST_PARAMETERS], scales[MOST_PARAMETERS];
    double precision, decay;     /* of a prior on the weights, and of one on the scores */
    float *estimate, *lookahead; /* by class: a weight for each term, and the bias */
} Logistic;

/* Each is first brought near 1 in double, since float32 may not hold it as it is. */
static void standardise(Logistic *fit, Fitter *fitter, const Sample *sample, LinearModel model,
                        double *values) {
    const float *columns[MOST_PARAMETERS];
    for (size_t row = 0; row < sample->rows; row++) {
        fit->roots[row] = (float)sample->roots[row];
        fit->targets[row] = (float)sample->targets[row];
    }
    least_squares_begin(&fitter->system, model.count);
    for (uint32_t k = 0; k < model.count; k++) {
        float *column = column_of(fit->terms, k);
        double mean = 0, squares = 0;
        fitter_values(fitter, sample, model.terms[k], values);
        for (size_t row = 0; row < sample->rows; row++)
            mean += sample->roots[row] * sample->roots[row] * values[row] / sample->total;
        for (size_t row = 0; row < sample->rows; row++) {
            values[row] = sample->roots[row] * (values[row] - mean);
            squares += values[row] * values[row] / sample->total;
        }
        const bool usable = squares > 1e-20 * mean * mean && squares < INFINITY;
        fit->means[k] = usable ? mean : 0;
        fit->scales[k] = usable ? 1 / sqrt(squares) : 0;
        for (size_t row = 0; usable && row < sample->rows; row++)
            column[row] = (float)(values[row] * fit->scales[k]);
        columns[k] = column;
        for (size_t first = 0; first < fit->terms.rows; first += CHUNK_ROWS)
            fit->algebra->products(normal_row(fit->system, k), (ColumnList){columns + k, 1, first},
                                   (ColumnList){columns, k + 1, first},
                                   MIN(CHUNK_ROWS, fit->terms.rows - first));
    }
}

/* Returns the loss on the rows that have a root, and leaves its slopes in the scores. */
static float judge(const Logistic *fit, const float *weights, const float *roots) {
    const size_t width = fit->terms.count + 1;
    float biases[MOST_READOUT_CLASSES], loss;
    for (size_t i = 0; i < fit->scores.count; i++) {
        fit->algebra->combine(column_of(fit->scores, i), NULL, fit->terms, weights + i * width);
        biases[i] = weights[(i + 1) * width - 1];
    }
    fit->algebra->judge(fit->scratch, fit->scores, biases, fit->targets, roots, loss_mix(LOSS_LOG));
    fit->algebra->dots(&loss, roots, (Block){fit->scratch, 0, fit->scores.rows, 1});
    return loss;
}

static void step_class(const Logistic *fit, size_t label, const float *roots, double momentum) {
    const size_t count = fit->terms.count;
    float *estimate = fit->estimate + label * (count + 1),
          *ahead = fit->lookahead + label * (count + 1), *errors = column_of(fit->scores, label),
          slopes[MOST_PARAMETERS + 1];
    double steps[MOST_PARAMETERS + 1];
    fit->algebra->dots(slopes, errors, fit->terms);
    fit->algebra->dots(slopes + count, roots, (Block){errors, 0, fit->scores.rows, 1});
    for (size_t k = 0; k < count; k++)
        steps[k] = slopes[k] + fit->precision * ahead[k];
    least_squares_solve(fit->system, steps);
    steps[count] = slopes[count] / fit->total;
    for (size_t k = 0; k <= count; k++) {
        const double next =
            ahead[k] - step_length * (steps[k] + (k < count ? fit->decay * ahead[k] : 0));
        ahead[k] = (float)(next + momentum * (next - estimate[k]));
        estimate[k] = (float)next;
    }
}

static void descend(const Logistic *fit, const float *roots, int steps) {
    memset(fit->estimate, 0, 2 * (fit->lookahead - fit->estimate) * sizeof(float));
    for (int step = 0; step < steps; step++) {
        judge(fit, fit->lookahead, roots);
        for (size_t label = 0; label < fit->scores.count; label++)
            step_class(fit, label, roots, step / (step + 3.0));
    }
}

static double cross_validate(const Logistic *fit, int steps) {
    double nats = 0;
    for (size_t fold = 0; fold < FOLDS; fold++) {
        for (size_t row = 0; row < fit->terms.rows; row++)
            fit->chosen_roots[row] = row % FOLDS == fold ? 0 : fit->roots[row];
        descend(fit, fit->chosen_roots, steps);
        for (size_t row = 0; row < fit->terms.rows; row++)
            fit->chosen_roots[row] = fit->roots[row] - fit->chosen_roots[row];
        nats += judge(fit, fit->estimate, fit->chosen_roots);
    }
    return nats;
}

/* Only differences between classes matter, so the first one's weights are taken from all. */
static void write_weights(const Logistic *fit, double *weights) {
    const size_t count = fit->terms.count;
    for (size_t label = 0; label < fit->scores.count; label++, weights += count + 1) {
        const float *own = fit->estimate + label * (count + 1);
        weights[count] = (double)own[count] - fit->estimate[count];
        for (size_t k = 0; k < count; k++) {
            weights[k] = ((double)own[k] - fit->estimate[k]) * fit->scales[k];
            weights[count] -= weights[k] * fit->means[k];
        }
    }
}

static void fit_standardised(Logistic *fit, bool ridge, double *nats) {
    const uint32_t classes = fit->scores.count;
    double added[MOST_PARAMETERS];
    fit->precision = !ridge ? 0 : classes == 2 ? 2 : 1; /* for two, on their difference */
    fit->decay = ridge ? 0 : 1 / (fit->total + 4);
    for (uint32_t k = 0; k < fit->terms.count; k++)
        added[k] = 2 * fit->precision;
    const uint32_t kept = least_squares_factor(fit->system, added, LEAST_NOVELTY / 3);
    const double work = (double)fit->terms.rows * classes * (fit->terms.count + 16);
    const int steps = (int)fmin(fmax(effort / work, LEAST_STEPS), MOST_STEPS);
    if (nats && ridge)
        *nats = cross_validate(fit, steps);
    descend(fit, fit->roots, ridge ? RIDGE_STEPS_FACTOR * steps : steps);
    if (nats && !ridge)
        *nats = judge(fit, fit->estimate, fit->roots) + (double)(kept + 1) * (classes - 1);
}

bool logistic_fit(Fitter *fitter, const lineal_settings *resolved, const Sample *sample,
                  LinearModel model, uint32_t classes, double *weights, double *nats) {
    const size_t stride = stride_for(sample->rows), rows = roundup(sample->rows, ROW_GRAIN),
                 weight_count = (size_t)classes * (model.count + 1);
    Region region = {0};
    float *memory = region_take(
        &region, ANY_NODE, (6 + classes + model.count) * stride + 2 * weight_count, sizeof(float));
    if (!memory)
        return false;
    Logistic fit = {algebra_for(resolved),
                    &fitter->system,
                    {memory + (6 + classes) * stride, stride, rows, model.count},
                    {memory + 6 * stride, stride, rows, classes},
                    memory + 2 * stride,
                    memory + 3 * stride,
                    memory + 4 * stride,
                    memory + 5 * stride,
                    (float)sample->total};
    fit.estimate = column_of(fit.terms, model.count);
    fit.lookahead = fit.estimate + weight_count;
    standardise(&fit, fitter, sample, model, (double *)memory);
    fit_standardised(&fit, model.ridge, nats);
    write_weights(&fit, weights);
    region_release(&region);
    return true;
}
