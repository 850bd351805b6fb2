/* Instructions as program text. */
#include "base/number.h"
#include "program/instruction.h"
#include <stdio.h>

static NumberText format_operand(const lineal_instruction *instruction, int which) {
    lineal_operand operand = instruction->operands[which];
    if (instruction->kinds[which] == LINEAL_CONSTANT)
        return number_format_float(operand.constant);
    NumberText name;
    snprintf(name.text, sizeof name.text,
             instruction->kinds[which] == LINEAL_REGISTER ? "r[%zu]" : "f%zu",
             (size_t)operand.index + 1);
    return name;
}

int instruction_format(const lineal_instruction *instruction, const Extensions *own, char *text,
                       size_t size) {
    const char *name = operator_name(instruction->op, own);
    if (!name)
        return -1;
    const OperatorInfo *info = &operator_table[instruction->op];
    const NumberText a = format_operand(instruction, 0), b = format_operand(instruction, 1);
    const unsigned destination = instruction->destination + 1U;

    if (is_condition(instruction->op))
        return snprintf(text, size, "if %s %c %s", a.text, info->symbol, b.text);
    if (info->symbol)
        return snprintf(text, size, "r[%u] = %s %c %s;", destination, a.text, info->symbol, b.text);
    if (instruction->op == LINEAL_COPY)
        return snprintf(text, size, "r[%u] = %s;", destination, a.text);
    if (info->operands == 1)
        return snprintf(text, size, "r[%u] = %s(%s);", destination, name, a.text);
    return snprintf(text, size, "r[%u] = %s(%s, %s);", destination, name, a.text, b.text);
}
