/* Executing a program symbolically, into a formula. */
#include "model/translate.h"

#include <string.h>

static NodeId operand(const Translation *translation, const lineal_instruction *instruction,
                      int which, const NodeId *registers) {
    Formula *formula = translation->formula;
    const lineal_operand given = instruction->operands[which];
    if (instruction->kinds[which] == LINEAL_REGISTER)
        return registers[given.index];
    if (instruction->kinds[which] == LINEAL_CONSTANT)
        return formula_constant(formula, given.constant);
    NodeId value = formula_feature(formula, given.index);
    if (translation->offsets)
        value = formula_apply(formula, LINEAL_SUB, value,
                              formula_constant(formula, (float)translation->offsets[given.index]));
    if (translation->scales)
        value = formula_apply(formula, LINEAL_MUL,
                              formula_constant(formula, (float)translation->scales[given.index]),
                              value);
    return value;
}

static NodeId execute(const Translation *translation, const lineal_instruction *instruction,
                      const NodeId *registers) {
    const NodeId a = operand(translation, instruction, 0, registers);
    const NodeId b = operator_table[instruction->op].operands == 2
                         ? operand(translation, instruction, 1, registers)
                         : 0;
    return formula_apply(translation->formula, instruction->op, a, b);
}

void translate(const Translation *translation, const lineal_instruction *code, size_t length,
               NodeId *registers) {
    memset(registers, 0, LINEAL_MAX_REGISTERS * sizeof *registers);
    for (size_t i = 0; i < length; i++) {
        if (is_condition(code[i].op))
            continue;
        NodeId value = execute(translation, &code[i], registers);
        for (size_t guard = i; guard-- && is_condition(code[guard].op);)
            value =
                formula_select(translation->formula, execute(translation, &code[guard], registers),
                               value, registers[code[i].destination]);
        registers[code[i].destination] = value;
    }
}

bool formula_of_program(Formula *formula, const lineal_instruction *code, size_t length,
                        uint32_t width, const double *offsets) {
    if (formula_open(formula, width))
        translate(&(Translation){formula, .offsets = offsets}, code, length, formula->outputs);
    return !formula->failed;
}
