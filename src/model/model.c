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
    for (size_t input = 0; input < columns->inputs; input++) {
        ColumnInfo *info = &columns->info[input];
        info->optional = !model->used[input];
        for (size_t further = columns->inputs; info->category && further < columns->features;
             further++)
            if (model->used[further] && columns->info[further].position == info->position)
                info->optional = false;
    }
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

void lineal_model_destroy(lineal_model *model) {
    if (!model)
        return;
    lineal_table_destroy(model->columns);
    free(model->code);
    free(model->used);
    free(model);
}

const lineal_table *lineal_model_columns(const lineal_model *model) {
    return model->columns;
}

size_t lineal_model_size(const lineal_model *model) {
    return model->length;
}

lineal_status lineal_model_read_table(const lineal_model *model, const char *path,
                                      const lineal_settings *settings, lineal_table **table,
                                      lineal_error *error) {
    return table_read(path, settings, model->columns, true, table, error);
}
