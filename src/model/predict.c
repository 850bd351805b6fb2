/* Applying a model to a table, a chunk of rows at a time. */
#include "model/model.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "exec/probe.h"
#include "exec/results.h"
#include "model/scorer.h"
#include <float.h>
#include <lineal/evaluator.h>

enum { CHUNK_ROWS = 1024 };

typedef struct {
    const lineal_model *model;
    const lineal_table *table;
    const size_t *rows; /* NULL for all */
    size_t count;
    double *predictions;
    float *outputs;
    Scorer *scorer;
} Request;

static void load_chunk(const Request *request, size_t first, size_t count, float *values) {
    const lineal_table *columns = request->model->columns;
    for (size_t feature = 0; feature < columns->features; feature++) {
        const ColumnInfo *info = &columns->info[feature];
        for (size_t i = 0; request->model->used[feature] && i < count; i++) {
            size_t row = request->rows ? request->rows[first + i] : first + i;
            double value = info->offset != 0 ? table_exact(request->table, feature, row)
                                             : request->table->columns[feature][row];
            values[feature * CHUNK_ROWS + i] =
                flush_denormal((float)((isnan(value) ? info->fill : value) - info->offset));
        }
    }
}

static void deliver_row(const Request *request, size_t index, const float *chunk) {
    const lineal_table *table = request->table;
    const uint32_t width = model_width(request->model);
    const double offset = model_offset(request->model);
    float outputs[LINEAL_MAX_REGISTERS] = {0};
    for (size_t output = 0; output < width; output++)
        outputs[output] = chunk[output * CHUNK_ROWS];
    if (request->predictions)
        request->predictions[index] = request->model->columns->classes
                                          ? (double)lineal_winning_class(outputs, width, 1)
                                          : *outputs + offset;
    if (request->outputs)
        memcpy(request->outputs + index * width, outputs, width * sizeof *outputs);
    size_t row = request->rows ? request->rows[index] : index;
    if (request->scorer)
        scorer_add(request->scorer, outputs,
                   offset != 0 ? table_exact(table, table->features, row) - offset
                               : table_targets(table)[row],
                   table_weight(table, row));
}

static lineal_status apply(const Request *request, lineal_error *error) {
    const lineal_model *model = request->model;
    const size_t features = model->columns->features;
    Region region = {0};
    const Probe probe =
        probe_open(backend_for(&(lineal_settings){.isa = widest_isa()}, BACKEND_VECTOR),
                   &model->own, model->length, model->registers, &region, ANY_NODE);
    float *values = region_take(&region, ANY_NODE, features + 1, CHUNK_ROWS * sizeof(float));
    float *outputs = region_take(&region, ANY_NODE, model_width(model), CHUNK_ROWS * sizeof(float));
    const bool failed = region.failed;
    FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    for (size_t first = 0; !failed && first < request->count; first += CHUNK_ROWS) {
        size_t count = MIN(CHUNK_ROWS, request->count - first);
        load_chunk(request, first, count, values);
        probe_run(&probe, &(Columns){values, CHUNK_ROWS, features, CHUNK_ROWS},
                  (Job){model->code, model->length}, model->registers, model_width(model), outputs);
        for (size_t i = 0; i < count; i++)
            deliver_row(request, first + i, outputs + i);
    }
    float_mode_swap(mode);
    region_release(&region);
    return failed ? OUT_OF_MEMORY(error) : LINEAL_OK;
}

lineal_status model_predict_rows(const lineal_model *model, const lineal_table *table,
                                 const size_t *rows, size_t count, double *predictions,
                                 lineal_error *error) {
    return apply(&(Request){model, table, rows, count, predictions}, error);
}

lineal_status model_score_rows(const lineal_model *model, const lineal_table *table,
                               const size_t *rows, size_t count, int64_t loss, lineal_score *score,
                               lineal_error *error) {
    Scorer scorer = scorer_for(loss, model->columns);
    lineal_status status = apply(&(Request){model, table, rows, count, .scorer = &scorer}, error);
    *score = scorer_result(&scorer);
    return status;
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
    lineal_status status = table && (table->info[feature].residues = malloc(sizeof(float))) &&
                                   table_reserve(table, count)
                               ? LINEAL_OK
                               : OUT_OF_MEMORY(error);
    for (size_t row = 0; !status && row < count; row++) {
        values[row] = info->least + (info->most - info->least) * (double)row / (double)(count - 1);
        for (size_t column = 0; column <= table->features; column++)
            table->columns[column][row] =
                column == feature ? flush_denormal((float)values[row]) : NAN;
        table->info[feature].residues[row] = residue_of(values[row]);
    }
    if (!status)
        status = model_predict_rows(model, table, NULL, count, predictions, error);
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
    const double value = table_exact(table, feature, row), offset = info->offset;
    return (float)(value - offset) < (float)(info->least - offset) ||
           (float)(value - offset) > (float)(info->most - offset);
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
    lineal_status status = apply(
        &(Request){model, table, NULL, table->rows, predictions, outputs, score ? &scorer : NULL},
        error);
    if (score)
        *score = scorer_result(&scorer);
    return status;
}
