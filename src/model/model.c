/* The model handle. */
#include "model/model.h"

#include "base/error.h"
#include <stdlib.h>

lineal_status model_set_equation(lineal_model *model, const Equation *equation,
                                 lineal_error *error) {
    lineal_table *columns = model->columns;
    Equation *own = &model->equation;
    equation_clear(own);
    if (!equation_copy(own, equation, 0))
        return OUT_OF_MEMORY(error);
    model->size = expression_size(&own->expression, own->outputs, own->width);
    memset(model->used, 0, (columns->features + MOST_NAMED_PARAMETERS) * sizeof *model->used);
    for (size_t input = 0; input < columns->inputs; input++)
        columns->info[input].optional = !columns->groups || input != columns->group_feature;
    const NodeList order = expression_order(&own->expression, own->outputs, own->width);
    EACH_NODE (id, order) {
        const Node *node = &own->expression.nodes[id];
        if (node->op != NODE_FEATURE)
            continue;
        model->used[node->index] = true;
        if (node->index < columns->features)
            columns->info[table_input_of(columns, node->index)].optional = false;
    }
    return LINEAL_OK;
}

lineal_status model_create(lineal_table *columns, int64_t loss, const Extensions *own,
                           lineal_model **result, lineal_error *error) {
    lineal_model *model = *result = columns ? calloc(1, sizeof *model) : NULL;
    if (!model) {
        lineal_table_destroy(columns);
        return OUT_OF_MEMORY(error);
    }
    *model = (lineal_model){columns, .loss = loss,
                            .used = calloc(columns->features + MOST_NAMED_PARAMETERS, sizeof(bool)),
                            .own = own ? *own : (Extensions){.loss = NULL}, .front.notes = ""};
    if (loss == LOSS_OWN || loss == LOSS_HAMMING)
        model->loss = columns->classes ? LOSS_ERROR_RATE : LOSS_SQUARED;
    const lineal_status status = model->used ? LINEAL_OK : OUT_OF_MEMORY(error);
    return KEEP_OR_DESTROY(status, result, lineal_model_destroy);
}

Interval interval_of_column(const ColumnInfo *info) {
    return info->category ? (Interval){0, 1}
                          : (Interval){isnan(info->least) ? -INFINITY : info->least,
                                       isnan(info->most) ? INFINITY : info->most};
}

bool model_has_times(const lineal_model *model) {
    for (size_t column = 0; column <= model->columns->features; column++)
        if (model_time_scale(model, column))
            return true;
    return false;
}

void lineal_model_destroy(lineal_model *model) {
    if (!model)
        return;
    lineal_table_destroy(model->columns);
    for (size_t index = 0; index < model->front.count; index++)
        equation_clear(&model->members[index].equation);
    free(model->members);
    free((void *)model->front.candidates);
    equation_clear(&model->equation);
    estimates_clear(&model->estimates);
    free(model->used);
    free(model);
}

const lineal_table *lineal_model_columns(const lineal_model *model) {
    return model ? model->columns : NULL;
}

size_t lineal_model_size(const lineal_model *model) {
    return model ? model->size : 0;
}

lineal_status lineal_model_read_table(const lineal_model *model, const char *path,
                                      const lineal_settings *settings, lineal_table **table,
                                      lineal_error *error) {
    if (table)
        *table = NULL;
    REQUIRE(model, error);
    return table_read(path, settings, model->columns, true, table, error);
}

lineal_status lineal_model_table_from_columns(const lineal_model *model,
                                              const lineal_column *columns, size_t count,
                                              size_t rows, const lineal_settings *settings,
                                              lineal_table **table, lineal_error *error) {
    if (table)
        *table = NULL;
    REQUIRE(model, error);
    return table_from_columns(columns, count, rows, 0, settings, model->columns, table, error);
}
