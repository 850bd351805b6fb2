/* The model handle. */
#include "model/model.h"

#include "base/error.h"
#include "program/instruction.h"
#include <stdlib.h>

static void find_used(lineal_model *model) {
    lineal_table *columns = model->columns;
    memset(model->used, 0, columns->features * sizeof *model->used);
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

lineal_status model_set_equation(lineal_model *model, const Equation *equation,
                                 lineal_error *error) {
    lineal_table *columns = model->columns;
    free(model->code);
    model->length = 0;
    if (!(model->code = calloc(equation->length + 1, sizeof *model->code)))
        return OUT_OF_MEMORY(error);
    model->registers = model_width(model);
    TRY(program_import(equation->code, equation->length, columns->features, LINEAL_MAX_REGISTERS,
                       &model->own, model->code, &model->registers, error));
    model->length = equation->length;
    columns->info[columns->features].offset = equation->offset;
    find_used(model);
    return LINEAL_OK;
}

lineal_status model_create(lineal_table *columns, const lineal_instruction *code, size_t length,
                           int64_t loss, const Extensions *own, lineal_model **result,
                           lineal_error *error) {
    lineal_model *model = *result = columns ? calloc(1, sizeof *model) : NULL;
    if (!model) {
        lineal_table_destroy(columns);
        return OUT_OF_MEMORY(error);
    }
    *model = (lineal_model){columns, .loss = loss, .used = calloc(columns->features, sizeof(bool)),
                            .own = own ? *own : (Extensions){.loss = NULL}, .front.notes = ""};
    if (loss == LOSS_OWN || loss == LOSS_HAMMING)
        model->loss = columns->classes ? LOSS_ERROR_RATE : LOSS_SQUARED;
    const Equation equation = {(lineal_instruction *)code, length, model_offset(model)};
    const lineal_status status =
        model->used ? model_set_equation(model, &equation, error) : OUT_OF_MEMORY(error);
    return KEEP_OR_DESTROY(status, result, lineal_model_destroy);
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
        free(model->members[index].equation.code);
    free(model->members);
    free((void *)model->front.candidates);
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
