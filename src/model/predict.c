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

static void deliver_row(const void *context, size_t row, const double *outputs) {
    const Request *request = context;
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

static void fill_blocks(const lineal_model *model, const lineal_table *table, size_t first,
                        size_t rows, double *blocks, NodeList order, const Node *nodes) {
    EACH_NODE (id, order)
        for (size_t i = 0; nodes[id].op == NODE_FEATURE && i < rows; i++)
            blocks[(size_t)nodes[id].index * MOST_BLOCK_ROWS + i] =
                model_value(model, table, nodes[id].index, first + i);
}

bool model_apply(const lineal_model *model, const Equation *given, const lineal_table *table,
                 RowDelivery *deliver, const void *context) {
    Region region = {0};
    Equation equation;
    Evaluation evaluation = evaluation_open(
        NULL, &model->own, given->expression.count + given->width, &region, ANY_NODE);
    double *blocks = region_take(&region, ANY_NODE, table->features + MOST_NAMED_PARAMETERS,
                                 MOST_BLOCK_ROWS * sizeof *blocks),
           outputs[LINEAL_MAX_REGISTERS] = {0};
    const double *results[LINEAL_MAX_REGISTERS];
    const bool made = equation_copy(&equation, given, 0) && !region.failed;
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    NodeList order = {0};
    if (made) {
        evaluation_prepare(&evaluation, &equation.expression, equation.outputs, equation.width, 0,
                           block_of, blocks, results);
        order = expression_order(&equation.expression, equation.outputs, equation.width);
    }
    for (size_t first = 0; made && first < table->rows; first += evaluation.block_rows) {
        const size_t rows = MIN(evaluation.block_rows, table->rows - first);
        fill_blocks(model, table, first, rows, blocks, order, equation.expression.nodes);
        evaluation_run(&evaluation, 0, evaluation.count, 0, rows);
        for (size_t i = 0; i < rows; i++) {
            for (uint32_t output = 0; output < equation.width; output++)
                outputs[output] = isnan(results[output][i]) ? NAN : results[output][i];
            deliver(context, first + i, outputs);
        }
    }
    float_mode_swap(mode);
    equation_clear(&equation);
    region_release(&region);
    return made;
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

lineal_table *model_sweep(const lineal_model *model, size_t feature, Interval range, size_t group,
                          size_t count) {
    lineal_table *table = table_new_like(model->columns, model->columns->features);
    if (!table || !table_keep_exact(table, feature) || !table_reserve(table, count)) {
        lineal_table_destroy(table);
        return NULL;
    }
    for (size_t row = 0; row < count; row++) {
        for (size_t column = 0; column <= table->features; column++)
            table->columns[column][row] =
                table->groups && column == table->group_feature ? (float)group : NAN;
        table->info[feature].exact[table->rows++] =
            range.least + (range.most - range.least) * (double)row / (double)(count - 1);
    }
    return table;
}

lineal_status model_check_table(const lineal_model *model, const lineal_table *table, bool scored,
                                lineal_error *error) {
    const lineal_table *columns = model->columns;
    if (table->features != columns->features || (scored && table->classes != columns->classes))
        return FAIL(error, LINEAL_BAD_DATA,
                    "the table has %zu features and %zu classes, and the model %zu and %zu",
                    table->features, table->classes, columns->features, columns->classes);
    bool same = table->group_count == columns->group_count;
    for (size_t group = 0; same && group < table->group_count; group++)
        same = !strcmp(table->groups[group], columns->groups[group]);
    return same ? LINEAL_OK
                : FAIL(error, LINEAL_BAD_DATA, "the table and the model have other groups");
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
    const bool made =
        model_apply(model, &model->equation, table, deliver_row,
                    &(Request){model, table, predictions, outputs, score ? &scorer : NULL});
    if (score)
        *score = scorer_result(&scorer);
    return made ? LINEAL_OK : OUT_OF_MEMORY(error);
}
