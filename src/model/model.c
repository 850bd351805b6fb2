/* The model handle. */
#include "model/model.h"

#include "base/error.h"
#include "program/instruction.h"
#include <stdlib.h>

static void find_used(lineal_model *model) {
    lineal_table *columns = model->columns;
    for (size_t i = 0; i < model->length; i++)
        for (int k = 0; k < 2; k++)
            if (model->code[i].kinds[k] == LINEAL_FEATURE)
                model->used[model->code[i].operands[k].index] = true;
    for (size_t input = 0; input < columns->inputs; input++)
        columns->info[input].optional = true;
    for (size_t feature = 0; feature < columns->features; feature++)
        if (model->used[feature])
            columns->info[table_input_of(columns, feature)].optional = false;
}

lineal_status model_create(lineal_table *columns, const lineal_instruction *code, size_t length,
                           int64_t loss, const Extensions *own, lineal_model **result,
                           lineal_error *error) {
    lineal_model *model = *result = columns ? calloc(1, sizeof *model) : NULL;
    if (!model) {
        lineal_table_destroy(columns);
        return OUT_OF_MEMORY(error);
    }
    *model = (lineal_model){columns,
                            calloc(length + 1, sizeof *code),
                            length,
                            1,
                            loss,
                            calloc(columns->features, sizeof(bool)),
                            own ? *own : (Extensions){.loss = NULL}};
    if (loss == LOSS_OWN)
        model->loss = columns->classes ? LOSS_ERROR_RATE : LOSS_SQUARED;
    model->registers = model_width(model);
    lineal_status status =
        model->code && model->used
            ? program_import(code, length, columns->features, LINEAL_MAX_REGISTERS, own,
                             model->code, &model->registers, error)
            : OUT_OF_MEMORY(error);
    if (status) {
        lineal_model_destroy(model);
        *result = NULL;
        return status;
    }
    find_used(model);
    return LINEAL_OK;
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
    free(model->code);
    free(model->used);
    free(model);
}

const lineal_table *lineal_model_columns(const lineal_model *model) {
    return model ? model->columns : NULL;
}

size_t lineal_model_size(const lineal_model *model) {
    return model ? model->length : 0;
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
