/* Interval arithmetic. */
#include "model/interval.h"

#include "exec/scalar/scalar.h"

Interval interval_of_column(const ColumnInfo *info) {
    return info->category
               ? (Interval){0, 1}
               : (Interval){isnan(info->least) ? -INFINITY : (float)(info->least - info->offset),
                            isnan(info->most) ? INFINITY : (float)(info->most - info->offset)};
}

static Interval between(float a, float b) {
    return isnan(a) || isnan(b) ? EVERY_NUMBER : a < b ? (Interval){a, b} : (Interval){b, a};
}

static Interval magnitude(Interval a) {
    return (Interval){fmaxf(fmaxf(a.least, -a.most), 0), fmaxf(-a.least, a.most)};
}

/* For an operator that only rises or only falls with each operand. */
static Interval at_ends(unsigned op, Interval a, float b) {
    return between(scalar_operate(NULL, op, a.least, b), scalar_operate(NULL, op, a.most, b));
}

static Interval at_corners(unsigned op, Interval a, Interval b) {
    return b.least == b.most ? at_ends(op, a, b.least)
                             : interval_join(at_ends(op, a, b.least), at_ends(op, a, b.most));
}

/* Whether a multiple of a whole turn, plus `angle`, lies within it. */
static bool passes(Interval a, double angle) {
    return !(ceil((a.least - angle) / (2 * M_PI)) > floor((a.most - angle) / (2 * M_PI)));
}

static Interval wave(unsigned op, Interval a, double crest) {
    const bool low = passes(a, crest - M_PI), high = passes(a, crest);
    const Interval ends = low && high ? a : at_ends(op, a, 0);
    return (Interval){low ? -1 : ends.least, high ? 1 : ends.most};
}

static bool needs_guard(unsigned op, Interval a, Interval b) {
    return op == LINEAL_DIV   ? !(magnitude(b).least > 0)
           : op == LINEAL_LOG ? !(magnitude(a).least > 0)
                              : op == LINEAL_POW && !(magnitude(a).least > 0) && b.least < 0;
}

Interval interval_apply(unsigned op, Interval a, Interval b) {
    if (op >= BUILT_IN_OPERATORS || is_condition(op) || needs_guard(op, a, b))
        return EVERY_NUMBER;
    if (operator_has(op, OPERATOR_LOGICAL))
        return (Interval){0, 1};
    switch (op) {
    case LINEAL_SIN:
        return wave(op, a, M_PI_2);
    case LINEAL_COS:
        return wave(op, a, 0);
    case LINEAL_AQ:
        return at_corners(op, a, magnitude(b));
    case LINEAL_POW:
        return at_corners(op, magnitude(a), b);
    case LINEAL_ABS:
    case LINEAL_SQUARE:
    case LINEAL_SQRT:
    case LINEAL_LOG:
        return at_ends(op, magnitude(a), 0);
    default:
        return operator_table[op].operands == 2 ? at_corners(op, a, b) : at_ends(op, a, 0);
    }
}

static bool is_bounded(Interval a) {
    return isfinite(a.least) && isfinite(a.most);
}

Interval interval_of_operand(const lineal_instruction *instruction, int which,
                             const Interval *features, const Interval *registers) {
    const lineal_operand operand = instruction->operands[which];
    return instruction->kinds[which] == LINEAL_CONSTANT
               ? (Interval){operand.constant, operand.constant}
               : (instruction->kinds[which] == LINEAL_FEATURE ? features
                                                              : registers)[operand.index];
}

static bool is_square(const lineal_instruction *instruction) {
    return instruction->op == LINEAL_MUL && instruction->kinds[0] == instruction->kinds[1] &&
           instruction->operands[0].index == instruction->operands[1].index;
}

/* Nothing is known of the caller's own operators, so an unbounded operand is no overflow. */
bool interval_run(Program program, const Interval *features, Interval *registers,
                  const Observations *observed) {
    const bool narrows = observed && !observed->recording;
    bool guarded = false;
    for (uint32_t index = 0; index < program.length; index++) {
        const lineal_instruction *at = &program.code[index];
        if (is_condition(at->op)) {
            guarded = true;
            continue;
        }
        const Interval a = interval_of_operand(at, 0, features, registers),
                       b = interval_of_operand(at, 1, features, registers);
        Interval result = interval_apply(is_square(at) ? LINEAL_SQUARE : at->op, a, b);
        if (needs_guard(at->op, a, b) ||
            (at->op == LINEAL_ASIN && magnitude(a).most > 1 && !narrows) ||
            (!is_bounded(result) && !is_own(at->op) && is_bounded(a) && is_bounded(b)))
            return false;
        if (narrows && operator_has(at->op, OPERATOR_ADDITIVE))
            result = observed->results[index];
        if (observed && observed->recording)
            observed->results[index] = interval_join(observed->results[index], result);
        registers[at->destination] =
            guarded ? interval_join(registers[at->destination], result) : result;
        guarded = false;
    }
    return true;
}
