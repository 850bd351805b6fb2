/* The method of Levenberg and Marquardt, on derivatives that are part of the expression. */
#include "fit/fitter.h"

#include <string.h>

static const double first_damping = 1e-4, least_damping = 1e-15, damping_step = 10;
enum { FEW_REJECTIONS = 6 };

/* As if each exponent were known to within about ten, on the scale of the present errors. */
static const double exponent_caution = 0.01;

/* In additions: of making a node, and of a product of two columns on a row. */
static const double node_work = 500, product_work = 0.7;

Sample sample_part(const Sample *sample, size_t first, size_t rows, const double *roots) {
    Sample part = *sample;
    part.first += first;
    part.rows = MIN(roundup(rows, DOUBLE_GRAIN), sample->rows - first);
    part.targets += first;
    part.roots = roots ? roots : sample->roots + first;
    part.total = 0;
    for (size_t row = 0; row < part.rows; row++)
        part.total += part.roots[row] * part.roots[row];
    return part;
}

double sample_loss(const Sample *sample, const double *values) {
    double squares = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        const double error = sample->roots[row] * (sample->targets[row] - values[row]);
        squares += sample->roots[row] > 0 ? error * error : 0;
    }
    return squares < INFINITY ? squares / sample->total : INFINITY;
}

double sample_variance(const Sample *sample) {
    double mean = 0, squares = 0;
    for (size_t row = 0; row < sample->rows; row++)
        mean += sample->roots[row] * sample->roots[row] * sample->targets[row];
    mean /= sample->total;
    for (size_t row = 0; row < sample->rows; row++) {
        const double deviation = sample->roots[row] * (sample->targets[row] - mean);
        squares += deviation * deviation;
    }
    return squares / sample->total;
}

double sample_typical(const Sample *sample, const double *values) {
    int64_t octaves = 0, count = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        const double value = sample->roots[row] * values[row];
        count += isnormal(value) != 0;
        octaves += isnormal(value) ? ilogb(value) : 0;
    }
    return count ? ldexp(1.5, (int)lrint((double)octaves / (double)count)) : 0;
}

Fitter *fitter_open(const lineal_settings *resolved, const Extensions *own, uint32_t capacity,
                    Region *region, int node) {
    Fitter *fitter = region_take(region, node, 1, sizeof *fitter);
    void *nodes = region_take(region, node, 1, EXPRESSION_BYTES(capacity));
    if (region->failed)
        return NULL;
    fitter->expression = expression_open(nodes, capacity, true);
    fitter->evaluation = evaluation_open(resolved, own, capacity + MOST_PARAMETERS, region, node);
    fitter->system = least_squares_open(MOST_PARAMETERS, region, node);
    fitter->inverse = region_take(region, node, MOST_PARAMETERS, MOST_PARAMETERS * sizeof(double));
    return region->failed ? NULL : fitter;
}

NodeId fitter_parameter(Fitter *fitter, double value, bool is_exponent) {
    if ((fitter->expression.full |= fitter->count == MOST_PARAMETERS))
        return 0;
    fitter->parameters[fitter->count] = (Parameter){value, is_exponent};
    return expression_leaf(&fitter->expression, NODE_PARAMETER, fitter->count++);
}

static const double *column_of_sample(const void *context, uint32_t feature) {
    const Sample *sample = context;
    return feature == FEATURE_ROOT     ? sample->roots
           : feature == FEATURE_TARGET ? sample->targets
           : feature >= FEATURE_LOG    ? sample->logs[feature - FEATURE_LOG] + sample->first
                                       : sample->values[feature] + sample->first;
}

void fitter_bind_columns(Fitter *fitter, const Sample *sample, const NodeId *roots,
                         uint32_t count) {
    fitter->sample = *sample;
    fitter->first_row = 0;
    fitter->is_current = false;
    evaluation_prepare(&fitter->evaluation, &fitter->expression, roots, count, MOST_PARAMETERS,
                       column_of_sample, sample, fitter->columns);
    fitter->work += node_work * fitter->evaluation.count;
}

void fitter_values(Fitter *fitter, const Sample *sample, NodeId id, double *values) {
    const Evaluation *evaluation = &fitter->evaluation;
    fitter_bind_columns(fitter, sample, &id, 1);
    for (size_t first = 0; first < sample->rows; first += evaluation->block_rows) {
        const size_t rows = MIN(sample->rows - first, evaluation->block_rows);
        evaluation_run(evaluation, 0, evaluation->count, first, rows);
        memcpy(values + first, *fitter->columns, rows * sizeof *values);
    }
    fitter->work += evaluation->work[0] * (double)sample->rows;
}

/* The first root is the weighted error, and the others its slopes with the sign turned. */
bool fitter_bind(Fitter *fitter, const Sample *sample, NodeId root) {
    Expression *expression = &fitter->expression;
    const uint32_t mark = expression->count;
    const NodeId weight = expression_leaf(expression, NODE_FEATURE, FEATURE_ROOT),
                 target = expression_leaf(expression, NODE_FEATURE, FEATURE_TARGET);
    NodeId roots[1 + MOST_PARAMETERS];
    *roots = expression_apply(expression, LINEAL_MUL, weight,
                              expression_apply(expression, LINEAL_SUB, target, root));
    expression_derive(expression, root, weight, roots + 1, fitter->count);
    if (expression->full)
        return false;
    fitter_bind_columns(fitter, sample, roots, 1 + fitter->count);
    expression_truncate(expression, mark);
    return true;
}

void fitter_focus(Fitter *fitter, size_t first, size_t rows) {
    fitter->first_row = first;
    fitter->sample.rows = rows;
    fitter->is_current = false;
}

void fitter_move(Fitter *fitter, const double *step) {
    for (uint32_t i = 0; i < fitter->count; i++) {
        double *value = &fitter->parameters[i].value;
        *value += step[i];
        if (fitter->bounds)
            *value = fmin(fmax(*value, fitter->bounds[i].least), fitter->bounds[i].most);
    }
}

/* On a sample of one block, the derivatives go on from the errors of the step that was taken. */
static double pass_over_rows(Fitter *fitter, bool derive) {
    const Evaluation *evaluation = &fitter->evaluation;
    const double *columns[MOST_PARAMETERS + 1];
    uint32_t count = 0;
    for (uint32_t i = 0; i < fitter->count; i++) {
        evaluation_set_parameter(evaluation, i, fitter->parameters[i].value);
        columns[count] = fitter->columns[1 + i];
        count += !fitter->parameters[i].held;
    }
    columns[count] = *fitter->columns;
    if (derive)
        least_squares_begin(&fitter->system, count);
    const bool resumes = derive && fitter->is_current;
    const double row_work = evaluation->work[!derive] - (resumes ? evaluation->work[1] : 0) +
                            (derive ? product_work * count * count / 2 : 0);
    double squares = 0;
    for (size_t first = 0; first < fitter->sample.rows; first += evaluation->block_rows) {
        const size_t rows = MIN(fitter->sample.rows - first, evaluation->block_rows);
        evaluation_run(evaluation, resumes ? evaluation->first_count : 0,
                       derive ? evaluation->count : evaluation->first_count,
                       fitter->first_row + first, rows);
        evaluation->kernels->dots(*fitter->columns, fitter->columns, 1, rows, &squares);
        if (derive)
            least_squares_add(&fitter->system, evaluation->kernels, columns, rows);
        fitter->work += row_work * (double)(rows + 2 * (size_t)DOUBLE_GRAIN);
    }
    fitter->is_current = false;
    return squares < INFINITY ? squares / fitter->sample.total : INFINITY;
}

double fitter_linearise(Fitter *fitter) {
    return pass_over_rows(fitter, true);
}

void fitter_errors(Fitter *fitter, double *errors) {
    const Evaluation *evaluation = &fitter->evaluation;
    for (uint32_t i = 0; i < fitter->count; i++)
        evaluation_set_parameter(evaluation, i, fitter->parameters[i].value);
    for (size_t first = 0; first < fitter->sample.rows; first += evaluation->block_rows) {
        const size_t rows = MIN(fitter->sample.rows - first, evaluation->block_rows);
        evaluation_run(evaluation, 0, evaluation->first_count, fitter->first_row + first, rows);
        memcpy(errors + first, *fitter->columns, rows * sizeof *errors);
    }
}

/* Returns the fall in the loss that the steps promise. The caution keeps the exponents of faint
 * terms from leaping. */
static double find_steps(Fitter *fitter, double damping, double *steps) {
    const LeastSquares *system = &fitter->system;
    const uint32_t count = system->count;
    double added[MOST_PARAMETERS];
    for (uint32_t i = 0, k = 0; i < fitter->count; i++)
        if (!fitter->parameters[i].held) {
            added[k] = damping * normal_row(system, k)[k] +
                       (fitter->parameters[i].is_exponent
                            ? exponent_caution * normal_row(system, count)[count]
                            : 0);
            k++;
        }
    least_squares_factor(system, added, 0);
    fitter->work += (double)count * count * (count + 60) / 2;
    return least_squares_solution(system, steps) / fitter->sample.total;
}

double fitter_promise(Fitter *fitter) {
    double steps[MOST_PARAMETERS];
    const double loss = fitter_linearise(fitter),
                 promise = isinf(loss) ? loss : loss - find_steps(fitter, first_damping, steps);
    return promise < INFINITY ? promise : INFINITY;
}

/* Raises the damping until a step lowers the loss. Returns the loss, changed or not. */
static double take_step(Fitter *fitter, double loss, double *damping, int most_rejections) {
    Parameter before[MOST_PARAMETERS];
    double steps[MOST_PARAMETERS];
    memcpy(before, fitter->parameters, fitter->count * sizeof *before);
    for (int rejections = 0; rejections < most_rejections; rejections++) {
        find_steps(fitter, *damping, steps);
        for (uint32_t i = fitter->count, k = fitter->system.count; i--;)
            steps[i] = before[i].held ? 0 : steps[--k];
        fitter_move(fitter, steps);
        const double after = pass_over_rows(fitter, false);
        if (after < loss) {
            *damping = fmax(*damping / damping_step, least_damping);
            fitter->is_current = fitter->sample.rows <= fitter->evaluation.block_rows;
            return after;
        }
        memcpy(fitter->parameters, before, fitter->count * sizeof *before);
        *damping *= damping_step;
    }
    return loss;
}

double fitter_fit(Fitter *fitter, Stopping stopping) {
    double loss = stopping.iterations ? INFINITY : pass_over_rows(fitter, false),
           damping = first_damping;
    for (uint32_t iteration = 0, slow = 0; iteration < stopping.iterations; iteration++) {
        const double before = fitter_linearise(fitter);
        loss = isinf(before) || !fitter->system.count
                   ? before
                   : take_step(fitter, before, &damping, MAX(stopping.rejections, FEW_REJECTIONS));
        const double ratio = loss / before, squared = ratio * ratio;
        slow = ratio > 1 - stopping.least_gain ? slow + 1 : 0;
        const bool hopeless =
            stopping.bar > 0 && iteration >= 2 && loss * squared * squared * squared > stopping.bar;
        if (!(ratio < 1) || slow == 2 || hopeless || loss < stopping.floor * 1e-4 ||
            fitter_is_spent(fitter))
            break;
    }
    fitter->is_current = false;
    return loss;
}
