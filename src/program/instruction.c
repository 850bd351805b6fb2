/* Checking instructions from outside. */
#include "program/instruction.h"

#include "base/common.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "operators/table.h"
#include <math.h>

void instruction_make_canonical(lineal_instruction *instruction) {
    if (is_condition(instruction->op))
        instruction->destination = 0;
    if (operator_table[instruction->op].operands == 1) {
        instruction->kinds[1] = LINEAL_CONSTANT;
        instruction->operands[1].constant = 0;
    }
    for (int i = 0; i < 2; i++)
        if (instruction->kinds[i] == LINEAL_CONSTANT)
            instruction->operands[i].constant = flush_denormal(instruction->operands[i].constant);
}

static lineal_status check_register(size_t index, size_t registers, lineal_error *error) {
    if (index >= registers)
        return FAIL(error, LINEAL_BAD_DATA, "r[%zu] is past the last register, r[%zu]", index + 1,
                    registers);
    return LINEAL_OK;
}

static lineal_status check_operand(unsigned kind, lineal_operand operand, size_t features,
                                   size_t registers, lineal_error *error) {
    switch (kind) {
    case LINEAL_REGISTER:
        return check_register(operand.index, registers, error);
    case LINEAL_FEATURE:
        if (operand.index >= features)
            return FAIL(error, LINEAL_BAD_DATA,
                        "f%zu does not exist: the table has %zu feature%s besides its target",
                        (size_t)operand.index + 1, features, features == 1 ? "" : "s");
        return LINEAL_OK;
    case LINEAL_CONSTANT:
        if (!isfinite(operand.constant))
            return FAIL(error, LINEAL_BAD_DATA, "a constant must be finite in float32");
        return LINEAL_OK;
    default:
        return FAIL(error, LINEAL_BAD_DATA, "unknown operand kind %u", kind);
    }
}

lineal_status instruction_check(const lineal_instruction *instruction, size_t features,
                                size_t registers, const Extensions *own, lineal_error *error) {
    if (!operator_name(instruction->op, own))
        return FAIL(error, LINEAL_BAD_DATA, "unknown operator %u", instruction->op);
    if (!is_condition(instruction->op))
        TRY(check_register(instruction->destination, registers, error));
    for (int i = 0; i < operator_table[instruction->op].operands; i++)
        TRY(check_operand(instruction->kinds[i], instruction->operands[i], features, registers,
                          error));
    return LINEAL_OK;
}

/* Most programs are sound, and operand kinds defeat the branch predictor, so this tests a whole
 * instruction without branching. It may refuse what instruction_check then accepts. */
static bool plainly_sound(const lineal_instruction *instruction, size_t features,
                          size_t registers) {
    const size_t bounds[4] = {registers, features, 0, 0};
    const OperatorInfo *info = &operator_table[instruction->op];
    bool sound = (info->name != NULL) & (instruction->destination < registers);
    for (int i = 0; i < 2; i++) {
        unsigned kind = instruction->kinds[i];
        uint32_t bits = instruction->operands[i].index;
        bool normal = ((bits >> 23 & 0xff) - 1 < 0xfe) | (bits == 0);
        sound &= (kind <= LINEAL_CONSTANT) &
                 ((bits < bounds[kind & 3]) | ((kind == LINEAL_CONSTANT) & normal));
    }
    return sound && info->operands == 2 && !is_condition(instruction->op);
}

lineal_status program_import(const lineal_instruction *code, size_t length, size_t features,
                             size_t registers, const Extensions *own, lineal_instruction *canonical,
                             size_t *registers_used, lineal_error *error) {
    uint32_t last_register = 0;
    for (size_t i = 0; i < length; i++) {
        lineal_instruction *copy = &canonical[i];
        *copy = code[i];
        if (!plainly_sound(copy, features, registers)) {
            TRY_WITHIN(instruction_check(copy, features, registers, own, error), error,
                       "instruction %zu: ", i + 1);
            instruction_make_canonical(copy);
        }
        last_register = MAX(last_register, copy->destination);
        for (int k = 0; k < 2; k++)
            last_register =
                MAX(last_register, copy->operands[k].index * (copy->kinds[k] == LINEAL_REGISTER));
    }
    *registers_used = MAX(*registers_used, (size_t)last_register + 1);
    return LINEAL_OK;
}
