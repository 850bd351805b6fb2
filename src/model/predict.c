/* Applying a model to a table, a chunk of rows at a time. */
#include "model/model.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "expression/evaluation.h"
#include "model/scorer.h"
#include <float.h>

typedef struct {
    const lineal_model *model;
    const lineal_table *table;
    double *predictions;
    float *outputs;
    Scorer *scorer;
} Request;

static const double *block_of(const void *blocks, uint32_t feature) {
    return (const double *)blocks + (size_t)feature * MOST_BLOCK_ROWS;
}

static void deliver_row(const Request *request, size_t row, const double *outputs) {
    const lineal_table *table = request->table;
    const uint32_t width = model_width(request->model);
    if (request->predictions)
        request->predictions[row] =
            request->model->columns->classes ? (double)winning_class(outputs, width) : *outputs;
    for (size_t output = 0; request->outputs && output < width; output++)
        request->outputs[row * width + output] = (float)outputs[output];
    if (request->scorer)
        scorer_add(request->scorer, outputs, table_exact(table, table->features, row),
                   table_weight(table, row));
}

static void apply_blocks(const Request *request, const Evaluation *evaluation, double *blocks,
                         const double *const *results) {
    const lineal_model *model = request->model;
    const lineal_table *table = request->table;
    double outputs[LINEAL_MAX_REGISTERS] = {0};
    for (size_t first = 0; first < table->rows; first += evaluation->block_rows) {
        const size_t rows = MIN(evaluation->block_rows, table->rows - first);
        for (size_t feature = 0; feature < table->features; feature++)
            for (size_t i = 0; model->used[feature] && i < rows; i++)
                blocks[feature * MOST_BLOCK_ROWS + i] =
                    model_value(model, table, feature, first + i);
        evaluation_run(evaluation, 0, evaluation->count, 0, rows);
        for (size_t i = 0; i < rows; i++) {
            for (uint32_t output = 0; output < model->equation.width; output++)
                outputs[output] = isnan(results[output][i]) ? NAN : results[output][i];
            deliver_row(request, first + i, outputs);
        }
    }
}

static lineal_status apply(const Request *request, lineal_error *error) {
    const lineal_model *model = request->model;
    Region region = {0};
    Equation equation;
    Evaluation evaluation =
        evaluation_open(NULL, &model->own, model->equation.expression.count, &region, ANY_NODE);
    double *blocks =
        region_take(&region, ANY_NODE, model->columns->features, MOST_BLOCK_ROWS * sizeof *blocks);
    const bool made = equation_copy(&equation, &model->equation, 0) && !region.failed;
    if (made) {
        const double *results[LINEAL_MAX_REGISTERS];
        const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
        evaluation_prepare(&evaluation, &equation.expression, equation.outputs, equation.width, 0,
                           block_of, blocks, results);
        apply_blocks(request, &evaluation, blocks, results);
        float_mode_swap(mode);
    }
    equation_clear(&equation);
    region_release(&region);
    return made ? LINEAL_OK : OUT_OF_MEMORY(error);
}

/* A softmax, with Bayes's rule for the classes' shares. An output that is not a number has no
 * chance, unless all are so. */
void model_probabilities(const lineal_model *model, float *outputs) {
    const size_t classes = model->columns->classes;
    const bool has_shares = model_has_class_shares(model);
    double odds[LINEAL_MAX_REGISTERS], best = -INFINITY, sum = 0;
    for (size_t k = 0; k < classes; k++) {
        odds[k] = fminf(fmaxf(outputs[k], -FLT_MAX), FLT_MAX) +
                  (has_shares ? log(model->class_shares[k]) : 0);
        best = odds[k] > best ? odds[k] : best; /* fmax here crashes gcc 12 on AArch64 */
    }
    for (size_t k = 0; k < classes; k++)
        sum += odds[k] = exp(odds[k] - best);
    for (size_t k = 0; k < classes; k++)
        outputs[k] = flush_denormal((float)(odds[k] / sum));
}

lineal_status model_sweep(const lineal_model *model, size_t feature, size_t count, double *values,
                          double *predictions, lineal_error *error) {
    lineal_table *table = table_new_like(model->columns, model->columns->features);
    const ColumnInfo *info = &model->columns->info[feature];
    lineal_status status = table && table_keep_exact(table, feature) && table_reserve(table, count)
                               ? LINEAL_OK
                               : OUT_OF_MEMORY(error);
    for (size_t row = 0; !status && row < count; row++) {
        for (size_t column = 0; column <= table->features; column++)
            table->columns[column][row] = NAN;
        table->info[feature].exact[table->rows++] = values[row] =
            info->least + (info->most - info->least) * (double)row / (double)(count - 1);
    }
    if (!status)
        status = apply(&(Request){model, table, predictions}, error);
    lineal_table_destroy(table);
    return status;
}

lineal_status model_check_table(const lineal_model *model, const lineal_table *table, bool scored,
                                lineal_error *error) {
    const lineal_table *columns = model->columns;
    if (table->features != columns->features || (scored && table->classes != columns->classes))
        return FAIL(error, LINEAL_BAD_DATA,
                    "the table has %zu features and %zu classes, and the model %zu and %zu",
                    table->features, table->classes, columns->features, columns->classes);
    return LINEAL_OK;
}

static bool lies_outside(const lineal_model *model, const lineal_table *table, size_t feature,
                         size_t row) {
    const ColumnInfo *info = &model->columns->info[feature];
    if (!model->used[feature] || info->category)
        return false;
    /* The ends may have been stored in float32. */
    const double value = table_exact(table, feature, row),
                 slack = lie_far_out(info->least, info->most) ? 0 : FLT_EPSILON * fabs(value);
    return value < info->least - slack || value > info->most + slack;
}

size_t lineal_model_rows_outside(const lineal_model *model, const lineal_table *table) {
    if (!model || !table || model_check_table(model, table, false, NULL))
        return 0;
    size_t count = 0;
    for (size_t row = 0; row < table->rows; row++) {
        size_t feature = 0;
        while (feature < table->features && !lies_outside(model, table, feature, row))
            feature++;
        count += feature < table->features;
    }
    return count;
}

lineal_status lineal_model_predict(const lineal_model *model, const lineal_table *table,
                                   double *predictions, float *outputs, lineal_score *score,
                                   lineal_error *error) {
    REQUIRE(model, error);
    REQUIRE(table, error);
    TRY(model_check_table(model, table, score, error));
    const lineal_table *columns = model->columns;
    Scorer scorer = scorer_for(model->loss, columns);
    lineal_status status =
        apply(&(Request){model, table, predictions, outputs, score ? &scorer : NULL}, error);
    if (score)
        *score = scorer_result(&scorer);
    return status;
}
