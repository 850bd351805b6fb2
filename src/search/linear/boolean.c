/* The model of a Boolean search, which has no pressure against size and so needs pruning. */
#include "search/linear/boolean.h"

#include "base/error.h"
#include "model/translate.h"

/* Instructions times rows that pruning may run: about a second's worth. */
static const double most_work = 4e9;
/* What scoring a row costs, in instructions. */
enum { ROW_OVERHEAD = 100 };

/* Without what is unused or plainly needless. The result is register `result`, and becomes the last
 * of `width` outputs. The caller frees the code. */
static lineal_status simplified(Program program, uint32_t result, uint32_t width,
                                Equation *equation, lineal_error *error) {
    Formula formula;
    NodeId registers[LINEAL_MAX_REGISTERS];
    if (formula_open(&formula, width)) {
        formula.boolean = true;
        translate(&(Translation){&formula}, program.code, program.length, registers);
        formula.outputs[width - 1] = registers[result];
    }
    const lineal_status status =
        formula.failed ? OUT_OF_MEMORY(error)
                       : formula_to_program(&formula, &equation->code, &equation->length, error);
    formula_clear(&formula);
    return status;
}

lineal_status boolean_model(lineal_table *columns, Program program, lineal_model **model,
                            lineal_error *error) {
    Equation equation = {0};
    lineal_status status =
        simplified(program, 0, columns && columns->classes == 2 ? 2 : 1, &equation, error);
    if (status)
        lineal_table_destroy(columns);
    else
        status =
            model_create(columns, equation.code, equation.length, LOSS_HAMMING, NULL, model, error);
    free(equation.code);
    return status;
}

/* Tries one of an instruction's operands in its place, and keeps that if it is shorter and no
 * worse.
 */
static lineal_status try_operand(lineal_model *model, const lineal_table *table, size_t index,
                                 int which, lineal_score *best, lineal_error *error) {
    const uint32_t width = model_width(model);
    lineal_instruction *changed = &model->code[index], old = *changed;
    *changed = (lineal_instruction){
        LINEAL_COPY, old.destination, {old.kinds[which]}, {old.operands[which]}};
    Equation variant = {0};
    lineal_status status =
        simplified((Program){model->code, model->length}, width - 1, width, &variant, error);
    *changed = old;
    lineal_model trial = *model;
    trial.code = variant.code;
    trial.length = variant.length;
    trial.registers = LINEAL_MAX_REGISTERS;
    lineal_score score = {.loss = INFINITY};
    if (!status && variant.length < model->length)
        status = lineal_model_predict(&trial, table, NULL, NULL, &score, error);
    if (!status && score.loss <= best->loss) {
        *best = score;
        status = model_set_equation(model, &variant, error);
    }
    free(variant.code);
    return status;
}

lineal_status boolean_prune(lineal_model *model, const lineal_table *table, lineal_error *error) {
    lineal_score best;
    TRY(lineal_model_predict(model, table, NULL, NULL, &best, error));
    double work = 0;
    for (size_t before = SIZE_MAX; model->length < before;) {
        before = model->length;
        for (size_t turn = 2 * before; turn-- && work < most_work;) {
            if (turn / 2 >= model->length)
                continue;
            TRY(try_operand(model, table, turn / 2, (int)(turn % 2), &best, error));
            work += (double)(model->length + ROW_OVERHEAD) * (double)(table->rows + ROW_OVERHEAD);
        }
    }
    return LINEAL_OK;
}
