/* Bounds on the float32 values of a program, from those of its features. They hold on every row
 * where the value is not NaN. Rounding keeps the order of numbers, so arithmetic on the bounds
 * needs no margin. They must be quick, and need not be tight. */
#include "exec/ir/bounds.h"

/* Bounding an instruction takes as long as shortcuts save a function on this many rows. */
enum { ROWS_PER_INSTRUCTION = 128 };

#define UNBOUNDED ((FloatRange){-INFINITY, INFINITY})

static FloatRange between(float a, float b) {
    return isunordered(a, b) ? UNBOUNDED : (FloatRange){MIN(a, b), MAX(a, b)};
}

static FloatRange join(FloatRange a, FloatRange b) {
    return (FloatRange){MIN(a.least, b.least), MAX(a.most, b.most)};
}

static FloatRange magnitude(FloatRange a) {
    return (FloatRange){MAX(MAX(a.least, -a.most), 0), MAX(-a.least, a.most)};
}

/* Of a function within 1, that has the sign of its operand and at least 3/5 of its size up to 1. */
static FloatRange squashed(FloatRange a) {
    return (FloatRange){a.least > 0 ? 0.6F * MIN(a.least, 1) : -1, 1};
}

/* An operator that is not listed is unbounded. */
static FloatRange bounds_of(unsigned op, FloatRange a, FloatRange b) {
    const FloatRange size = magnitude(a);
    switch (op) {
    case LINEAL_ADD:
        return between(a.least + b.least, a.most + b.most);
    case LINEAL_SUB:
        return between(a.least - b.most, a.most - b.least);
    case LINEAL_MUL:
        return join(between(a.least * b.least, a.most * b.least),
                    between(a.least * b.most, a.most * b.most));
    case LINEAL_DIV:
        return magnitude(b).least > 0 ? join(between(a.least / b.least, a.most / b.least),
                                             between(a.least / b.most, a.most / b.most))
                                      : UNBOUNDED;
    case LINEAL_MIN:
    case LINEAL_MAX:
        return join(a, b);
    case LINEAL_COPY:
        return a;
    case LINEAL_ABS:
        return size;
    case LINEAL_NEG:
    case LINEAL_AQ:
        return (FloatRange){-size.most, size.most};
    case LINEAL_SQUARE:
        return (FloatRange){size.least * size.least, size.most * size.most};
    case LINEAL_SQRT:
        return (FloatRange){sqrtf(size.least), sqrtf(size.most)};
    case LINEAL_EXP:
        return (FloatRange){a.least > -80 ? 0.999F * expf(MIN(a.least, 80)) : 0,
                            a.most < 80 ? 1.001F * expf(MAX(a.most, -80)) : INFINITY};
    case LINEAL_LOG:
        return (FloatRange){-88, isfinite(size.most) ? 89 : INFINITY};
    case LINEAL_SIN:
        return squashed(a.most < 2.4F ? a : UNBOUNDED);
    case LINEAL_COS:
        return (FloatRange){MAX(0.999F - size.most * size.most / 2, -1), 1};
    case LINEAL_TANH:
        return squashed(a);
    default:
        return UNBOUNDED;
    }
}

static FloatRange operand_bounds(const Batch *batch, const FloatRange *registers,
                                 const lineal_instruction *instruction, int which) {
    const lineal_operand operand = instruction->operands[which];
    if (instruction->kinds[which] == LINEAL_CONSTANT)
        return between(operand.constant, operand.constant);
    if (instruction->kinds[which] == LINEAL_REGISTER)
        return registers[operand.index];
    return batch->columns->bounds ? batch->columns->bounds[operand.index] : UNBOUNDED;
}

#define TRY_RANGE(kernel, operator, low, high)                                                     \
    if (op == (operator) && last.least >= (low) && last.most <= (high))                            \
        return STEP_##kernel;
#define TRY_POWER(kernel, exponent)                                                                \
    if (op == LINEAL_POW && instruction->kinds[1] == LINEAL_CONSTANT &&                            \
        instruction->operands[1].constant == (exponent))                                           \
        return STEP_##kernel;

static unsigned kind_of_step(const lineal_instruction *instruction, FloatRange last) {
    const unsigned op = instruction->op;
    RANGE_SHORTCUTS(TRY_RANGE)
    SIMPLE_POWERS(TRY_POWER)
    return op;
}

static bool is_worth_bounds(const Job *job, size_t rows) {
    size_t functions = 0;
    for (uint32_t i = 0; rows >= ROWS_PER_INSTRUCTION && i < job->length; i++)
        functions += operator_has(job->code[i].op, OPERATOR_FUNCTION);
    return functions * rows >= (size_t)ROWS_PER_INSTRUCTION * job->length;
}

bool choose_shortcuts(const Batch *batch, const Job *job, uint8_t *kinds) {
    if (!is_worth_bounds(job, batch->columns->rows))
        return false;
    FloatRange registers[LINEAL_MAX_REGISTERS];
    for (uint32_t r = 0; r < batch->scoring->registers; r++)
        registers[r] = between(batch->scoring->initial[r], batch->scoring->initial[r]);
    for (uint32_t i = 0; i < job->length; i++) {
        const lineal_instruction *at = &job->code[i];
        kinds[i] = at->op;
        if (at->op == OP_RESTORE)
            registers[at->destination] = UNBOUNDED;
        if (!operator_has(at->op, OPERATOR_ASSIGNS))
            continue;
        const FloatRange a = operand_bounds(batch, registers, at, 0),
                         b = operand_bounds(batch, registers, at, 1),
                         result = bounds_of(at->op, a, b);
        kinds[i] = kind_of_step(at, operator_table[at->op].operands == 2 ? b : a);
        const bool guarded = i && is_condition(at[-1].op);
        registers[at->destination] = guarded ? join(registers[at->destination], result) : result;
    }
    return true;
}
