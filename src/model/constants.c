/* The standard errors of a model's constants, as nonlinear least squares gives them: from how the
 * predictions change with each, and from the spread of the residuals. */
#include "model/model.h"

#include "base/common.h"
#include "base/error.h"

enum { MOST_ROWS = 8192, STEP_TRIES = 3 };

/* A step changes the predictions by about this share of their size: far above float32's rounding,
 * and still nearly in proportion. */
static const double wanted_change = 2e-3;

/* The share of a constant's effect below which the others can stand in for it. */
static const double least_novelty = 1e-7;

typedef struct {
    lineal_model model; /* a shallow copy, with code of its own */
    const lineal_table *table;
    size_t rows[MOST_ROWS], count;
    double roots[MOST_ROWS], above[MOST_ROWS];
    double spread, variance; /* weighted root mean square of the outputs; and of the residuals */
    double slopes[LINEAL_MAX_CONSTANTS][MOST_ROWS];
    double inverse[LINEAL_MAX_CONSTANTS][LINEAL_MAX_CONSTANTS];
} Sensitivity;

/* A 1, and a whole or half exponent, are part of a formula's shape. */
static bool is_fitted(const lineal_instruction *instruction, int which) {
    const float value = instruction->operands[which].constant;
    return which < operator_table[instruction->op].operands &&
           instruction->kinds[which] == LINEAL_CONSTANT && fabsf(value) != 1 && value != 0 &&
           !(instruction->op == LINEAL_POW && which && 2 * value == rintf(2 * value));
}

static double dot(const Sensitivity *own, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < own->count; i++)
        sum += a[i] * b[i];
    return sum;
}

static lineal_status predict(const Sensitivity *own, double *predictions, lineal_error *error) {
    return model_predict_rows(&own->model, own->table, own->rows, own->count, predictions, error);
}

/* Under Huber's loss the residuals are clipped, and corrected for that as in his formula. */
static lineal_status find_residuals(Sensitivity *own, lineal_error *error) {
    const lineal_table *table = own->table;
    const size_t spacing = howmany(table->rows, MOST_ROWS);
    for (size_t row = 0; row < table->rows; row += spacing)
        if (!isnan(table_targets(table)[row]))
            own->rows[own->count++] = row;
    TRY(predict(own, own->above, error));
    const double most = own->model.loss == LOSS_HUBER ? huber_threshold(table) : INFINITY;
    double within = 0;
    for (size_t i = 0; i < own->count; i++) {
        const double target = table_exact(table, table->features, own->rows[i]);
        const double root = own->roots[i] =
            sqrt((double)table_weight(table, own->rows[i])) /
            (own->model.loss == LOSS_RELATIVE && target != 0 ? fabs(target) : 1);
        own->variance += pow(root * fmin(fabs(own->above[i] - target), most), 2);
        within += fabs(own->above[i] - target) <= most;
        own->spread += pow(root * (own->above[i] - model_offset(&own->model)), 2);
    }
    own->variance /= pow(within / (double)own->count, 2);
    own->spread = sqrt(own->spread);
    return LINEAL_OK;
}

/* By central differences. */
static lineal_status find_slopes(Sensitivity *own, float *constant, double *slopes,
                                 lineal_error *error) {
    const float value = *constant;
    double step = fabsf(value) * wanted_change;
    for (int try = 0; try < STEP_TRIES; try++) {
        const float high = (float)(value + step), low = (float)(value - step);
        *constant = high;
        TRY(predict(own, own->above, error));
        *constant = low;
        TRY(predict(own, slopes, error));
        *constant = value;
        for (size_t i = 0; i < own->count; i++)
            slopes[i] = own->roots[i] * (own->above[i] - slopes[i]) / ((double)high - low);
        const double factor = wanted_change * own->spread / (step * sqrt(dot(own, slopes, slopes)));
        if (factor > 0.5 && factor < 2)
            break;
        step = fmin(fmax(step * factor, fabsf(value) * 1e-6), fabsf(value) / 4);
    }
    return LINEAL_OK;
}

/* Gram-Schmidt, which leaves row k of `inverse` as the mix of the slopes that gives the k-th unit
 * vector. Returns how many constants the rows determine. */
static size_t orthogonalise(Sensitivity *own, size_t count) {
    size_t rank = 0;
    for (size_t k = 0; k < count; k++) {
        double *slopes = own->slopes[k], *mix = own->inverse[k];
        const double squares = dot(own, slopes, slopes);
        mix[k] = 1;
        for (size_t j = 0; j < k; j++) {
            const double overlap = dot(own, slopes, own->slopes[j]);
            for (size_t i = 0; i < own->count; i++)
                slopes[i] -= overlap * own->slopes[j][i];
            for (size_t i = 0; i <= j; i++)
                mix[i] -= overlap * own->inverse[j][i];
        }
        const double left = dot(own, slopes, slopes);
        const bool novel = left > least_novelty * squares && isfinite(left);
        for (size_t i = 0; i < own->count; i++)
            slopes[i] = novel ? slopes[i] / sqrt(left) : 0;
        for (size_t i = 0; i <= k; i++)
            mix[i] = novel ? mix[i] / sqrt(left) : 0;
        rank += novel;
    }
    return rank;
}

/* With rows left out of a large table, the errors shrink as the others would make them. */
static void write_errors(Sensitivity *own, lineal_constant *constants, size_t count) {
    const size_t rank = orthogonalise(own, count);
    const double variance =
        own->count > rank
            ? own->variance / (double)((own->count - rank) * howmany(own->table->rows, MOST_ROWS))
            : NAN;
    for (size_t i = 0; i < count; i++) {
        double squares = 0;
        for (size_t k = i; k < count; k++)
            squares += own->inverse[k][i] * own->inverse[k][i];
        constants[i].standard_error = own->inverse[i][i] != 0 ? sqrt(variance * squares) : NAN;
    }
}

static lineal_status estimate(Sensitivity *own, lineal_constant *constants, size_t *count,
                              lineal_error *error) {
    TRY(find_residuals(own, error));
    for (lineal_instruction *at = own->model.code; at < own->model.code + own->model.length; at++)
        for (int which = 0; which < 2; which++)
            if (is_fitted(at, which)) {
                constants[*count].value = at->operands[which].constant;
                TRY(find_slopes(own, &at->operands[which].constant, own->slopes[(*count)++],
                                error));
            }
    if (model_offset(&own->model) != 0) {
        constants[*count].value = model_offset(&own->model);
        memcpy(own->slopes[(*count)++], own->roots, sizeof own->roots);
    }
    write_errors(own, constants, *count);
    return LINEAL_OK;
}

lineal_status lineal_model_constants(const lineal_model *model, const lineal_table *table,
                                     lineal_constant *constants, size_t *count,
                                     lineal_error *error) {
    REQUIRE(count, error);
    *count = 0;
    REQUIRE(model, error);
    REQUIRE(table, error);
    REQUIRE(constants, error);
    TRY(model_check_table(model, table, true, error));
    size_t wanted = model_offset(model) != 0;
    for (size_t operand = 0; operand < 2 * model->length; operand++)
        wanted += is_fitted(&model->code[operand / 2], (int)(operand % 2));
    if (wanted > LINEAL_MAX_CONSTANTS || !wanted || model->columns->classes || !table->rows ||
        model->loss == LOSS_ABSOLUTE)
        return LINEAL_OK;
    Sensitivity *own = calloc(1, sizeof *own);
    lineal_instruction *code = calloc(model->length + 1, sizeof *code);
    lineal_status status = own && code ? LINEAL_OK : OUT_OF_MEMORY(error);
    if (!status) {
        own->model = *model;
        own->model.code = memcpy(code, model->code, model->length * sizeof *code);
        own->table = table;
        status = estimate(own, constants, count, error);
    }
    *count = status ? 0 : *count;
    free(code);
    free(own);
    return status;
}
