/* Fitting one program: its readout, and its constants. */
#include "fit/fitter.h"

#include "base/float_mode.h"
#include "exec/results.h"
#include <stdlib.h>

/* The absolute error and Huber's are reached by iteratively reweighted least squares. */
enum { REWEIGHTINGS = 20, SORTED_ERRORS = 255 };

/* Errors beyond so many times their median count less. For normal ones that is Huber's 1.345
 * standard deviations, at which the fit is 95% as efficient as least squares. */
static const float huber_medians = 2;

Fitter fitter_open(const lineal_settings *resolved, const Scoring *scoring, FitPolicy policy,
                   FitterLimits limits, Region *region, int node) {
    const size_t column = roundup(limits.rows, ROW_GRAIN) * sizeof(float),
                 outputs = MAX(scoring->classes, 1);
    const uint32_t length = limits.longest + EXTRA_TERMS * limits.longest_term,
                   terms = scoring->width + EXTRA_TERMS;
    const Backend *interpreter =
        backend_for(resolved, backend_table[resolved->backend].interpreter);
    return (Fitter){scoring,
                    limits,
                    probe_open(interpreter, &resolved->own, length, limits.registers + EXTRA_TERMS,
                               region, node),
                    fit_open(resolved, policy, terms, scoring->classes, limits.rows, region, node),
                    region_take(region, node, limits.used_registers + EXTRA_TERMS, column),
                    region_take(region, node, 1, column),
                    region_take(region, node, 1, column),
                    region_take(region, node, outputs, column),
                    region_take(region, node, length, sizeof(lineal_instruction)),
                    region_take(region, node, outputs * (terms + 1), sizeof(double))};
}

void fitter_run(const Fitter *fitter, const Columns *columns, Job program, uint32_t width,
                const float **terms) {
    assert(columns->rows <= fitter->limits.rows);
    const Columns padded = columns_part(columns, 0, columns->rows);
    probe_run(&fitter->probe, &padded, program, MAX(fitter->limits.registers, width), width,
              fitter->values);
    for (uint32_t term = 0; term < width; term++)
        terms[term] = fitter->values + term * padded.rows;
}

static int by_size(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The rows come in a random order. */
static float median_of_first(const float *errors, size_t rows) {
    float sorted[SORTED_ERRORS];
    const size_t count = MIN(rows, SORTED_ERRORS);
    qsort(memcpy(sorted, errors, count * sizeof *sorted), count, sizeof *sorted, by_size);
    return sorted[count / 2];
}

void weigh_by_errors(int64_t loss, float *errors, const float *given, size_t rows) {
    double sum = 0;
    for (size_t row = 0; row < rows; row++)
        sum += errors[row];
    float least = (float)(sum / (double)rows * 1e-3) + 1e-20F;
    if (loss == LOSS_HUBER)
        least = fmaxf(least, huber_medians * median_of_first(errors, rows));
    for (size_t row = 0; row < rows; row++)
        errors[row] = least / MAX(errors[row], least) * (given ? given[row] : 1);
}

static void reweight(const Fitter *fitter, const FitProblem *problem, const float *given) {
    for (size_t row = 0; row < problem->rows; row++) {
        double error = fitter->readout[problem->count] - problem->targets[row];
        for (uint32_t term = 0; term < problem->count; term++)
            error +=
                fitter->readout[term] != 0 ? fitter->readout[term] * problem->terms[term][row] : 0;
        fitter->weights[row] = (float)fabs(error);
    }
    weigh_by_errors(fitter->scoring->loss, fitter->weights, given, problem->rows);
}

void fitter_fit(const Fitter *fitter, const Columns *columns, Job program, double effort) {
    const Scoring *scoring = fitter->scoring;
    const float *terms[MOST_TERMS];
    fitter_run(fitter, columns, program, scoring->width, terms);
    FitProblem problem = readout_problem(scoring, columns, terms, 0, columns->rows);
    fit_weights(fitter->fit, &problem, effort, fitter->readout);
    fit_freedom(fitter->fit, fitter->freedom);
    for (int round = 0; is_reweighted(scoring->loss) && round < REWEIGHTINGS; round++) {
        reweight(fitter, &problem, columns->weights);
        problem.weights = fitter->weights;
        fit_weights(fitter->fit, &problem, effort, fitter->readout);
    }
}

void fitter_apply(const Fitter *fitter, const Columns *columns, Job program) {
    const size_t count = fitter->scoring->width, rows = columns->rows;
    const float *terms[MOST_TERMS];
    fitter_run(fitter, columns, program, count, terms);
    for (uint32_t output = 0; output < MAX(fitter->scoring->classes, 1); output++) {
        const double *weights = fitter->readout + (size_t)output * (count + 1);
        float *to = fitter->outputs + output * rows;
        for (size_t row = 0; row < rows; row++)
            to[row] = (float)weights[count];
        for (uint32_t term = 0; term < count; term++)
            for (size_t row = 0; weights[term] != 0 && row < rows; row++)
                to[row] += (float)weights[term] * terms[term][row];
    }
}

static float *constant_of(lineal_instruction *term_code, Variable variable) {
    return &term_code[variable.instruction].operands[variable.operand].constant;
}

/* Each constant gets a copy of its term in which it is moved a little. The change joins the fit as
 * one more column, whose weight over the term's own is then the number of such moves to make. */
void fitter_step_constants(const Fitter *fitter, const Columns *columns, lineal_instruction *code,
                           uint32_t length, const Variable *variables, uint32_t count,
                           double damping) {
    assert(count <= EXTRA_TERMS && !fitter->scoring->classes);
    const uint32_t first_copy = fitter->limits.used_registers, width = fitter->scoring->width;
    uint32_t owners[EXTRA_TERMS];
    float moves[EXTRA_TERMS];
    memcpy(fitter->code, code, length * sizeof *code);
    for (uint32_t i = 0; i < count; length += variables[i++].length) {
        lineal_instruction *copy = memcpy(fitter->code + length, code + variables[i].start,
                                          variables[i].length * sizeof *code);
        float *constant = constant_of(copy, variables[i]);
        *constant += moves[i] = (fabsf(*constant) + 0.0625F) / 256;
        owners[i] = copy[variables[i].length - 1].destination;
        copy[variables[i].length - 1].destination = first_copy + i;
    }
    const float *terms[LINEAL_MAX_REGISTERS] = {0};
    Columns part = *columns;
    part.rows = MIN(part.rows, SEGMENT_ROWS);
    fitter_run(fitter, &part, (Job){fitter->code, length}, first_copy + count, terms);
    for (uint32_t i = 0; i < count; i++) {
        float *change = fitter->values + (terms[first_copy + i] - fitter->values);
        for (size_t row = 0; row < part.rows; row++)
            change[row] -= terms[owners[i]][row];
        terms[width + i] = change;
    }
    const FitProblem problem = {terms,        width + count, 0, column_targets(&part),
                                part.weights, part.rows};
    fit_weights(fitter->fit, &problem, 0, fitter->readout);
    for (uint32_t i = 0; i < count; i++) {
        const double steps = fitter->readout[width + i] / fitter->readout[owners[i]];
        float *constant = constant_of(code + variables[i].start, variables[i]);
        const float moved = (float)(*constant + damping * fmax(fmin(steps, 256), -256) * moves[i]);
        if (isfinite(steps) && isfinite(moved))
            *constant = flush_denormal(moved);
    }
}
