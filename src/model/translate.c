/* Executing a program symbolically, into a formula. */
#include "model/translate.h"

#include "base/number.h"
#include <float.h>
#include <math.h>

static bool is_constant(const Translation *translation, Scaled value) {
    return translation->formula->nodes[value.node].op == NODE_CONSTANT;
}

static NodeId rounded(const Translation *translation, double value) {
    value = translation->digits ? number_round(value, translation->digits) : value;
    return formula_constant(translation->formula, (float)fmax(fmin(value, FLT_MAX), -FLT_MAX));
}

NodeId translation_settle(const Translation *translation, Scaled value) {
    Formula *formula = translation->formula;
    const Node node = formula->nodes[value.node];
    if (node.op == NODE_CONSTANT)
        return rounded(translation, value.factor * node.leaf.constant);
    if (node.op == LINEAL_DIV && node_is(&formula->nodes[node.operands[0]], 1) &&
        translation->factors == FACTORS_MOVE)
        return formula_apply(formula, LINEAL_DIV, rounded(translation, value.factor),
                             node.operands[1]);
    return formula_apply(formula, LINEAL_MUL, rounded(translation, value.factor), value.node);
}

/* Where factors move, a constant is 1 times a factor. */
static Scaled lift(const Translation *translation, NodeId id) {
    const Node node = translation->formula->nodes[id];
    if (translation->factors == FACTORS_STAY || node.op != NODE_CONSTANT || !id)
        return (Scaled){id, 1};
    return (Scaled){formula_constant(translation->formula, 1), node.leaf.constant};
}

static Scaled operand(const Translation *translation, const lineal_instruction *instruction,
                      int which, const Scaled *registers) {
    Formula *formula = translation->formula;
    const lineal_operand given = instruction->operands[which];
    if (instruction->kinds[which] == LINEAL_REGISTER)
        return registers[given.index];
    if (instruction->kinds[which] == LINEAL_CONSTANT)
        return lift(translation, formula_constant(formula, given.constant));
    Scaled value = {formula_feature(formula, given.index),
                    translation->scales ? translation->scales[given.index] : 1};
    if (translation->offsets)
        value.node =
            formula_apply(formula, LINEAL_SUB, value.node,
                          formula_constant(formula, (float)translation->offsets[given.index]));
    return value;
}

/* For an operator that commutes with a positive factor on both operands. */
static Scaled share_factor(const Translation *translation, unsigned op, Scaled a, Scaled b) {
    if (op == LINEAL_SUB) {
        op = LINEAL_ADD;
        b.factor = -b.factor;
    }
    if (is_constant(translation, a))
        return share_factor(translation, op, b, a);
    if (op != LINEAL_ADD && a.factor < 0)
        op = op == LINEAL_MIN ? LINEAL_MAX : LINEAL_MIN;
    NodeId other = translation_settle(translation, (Scaled){b.node, b.factor / a.factor});
    return (Scaled){formula_apply(translation->formula, op, a.node, other), a.factor};
}

/* The factor of the result if the operands keep theirs; 0 if they cannot. */
static double factor_after(const Translation *translation, unsigned op, Scaled a, Scaled b) {
    switch (op) {
    case LINEAL_MUL:
        return a.factor * b.factor;
    case LINEAL_DIV:
        return b.node && (translation->factors == FACTORS_MOVE || is_constant(translation, b))
                   ? a.factor / b.factor
                   : 0;
    case LINEAL_COPY:
        return a.factor;
    case LINEAL_ABS:
        return fabs(a.factor);
    case LINEAL_SQUARE:
        return a.factor * a.factor;
    case LINEAL_SQRT:
        return sqrt(fabs(a.factor));
    default:
        return 0;
    }
}

static Scaled apply(const Translation *translation, unsigned op, Scaled a, Scaled b) {
    Formula *formula = translation->formula;
    if (translation->factors != FACTORS_STAY &&
        !(is_constant(translation, a) && is_constant(translation, b))) {
        double factor = factor_after(translation, op, a, b);
        if (isnormal(factor))
            return (Scaled){formula_apply(formula, op, a.node, b.node), factor};
        if (op == LINEAL_NEG)
            return (Scaled){a.node, -a.factor};
        if (op == LINEAL_AQ)
            return (Scaled){formula_apply(formula, op, a.node, translation_settle(translation, b)),
                            a.factor};
        if (operator_has(op, OPERATOR_ADDITIVE) || op == LINEAL_MIN || op == LINEAL_MAX)
            return share_factor(translation, op, a, b);
    }
    NodeId left = translation_settle(translation, a), right = translation_settle(translation, b);
    return lift(translation, formula_apply(formula, op, left, right));
}

static Scaled execute(const Translation *translation, const lineal_instruction *instruction,
                      const Scaled *registers) {
    Scaled a = operand(translation, instruction, 0, registers);
    return apply(translation, instruction->op, a,
                 operator_table[instruction->op].operands == 2
                     ? operand(translation, instruction, 1, registers)
                     : (Scaled){0, 1});
}

void translate(const Translation *translation, const lineal_instruction *code, size_t length,
               Scaled *registers) {
    for (size_t r = 0; r < LINEAL_MAX_REGISTERS; r++)
        registers[r] = (Scaled){0, 1};
    for (size_t i = 0; i < length; i++) {
        if (is_condition(code[i].op))
            continue;
        Scaled value = execute(translation, &code[i], registers);
        for (size_t guard = i; guard-- && is_condition(code[guard].op);) {
            NodeId condition =
                translation_settle(translation, execute(translation, &code[guard], registers));
            NodeId then = translation_settle(translation, value);
            NodeId otherwise = translation_settle(translation, registers[code[i].destination]);
            value =
                lift(translation, formula_select(translation->formula, condition, then, otherwise));
        }
        registers[code[i].destination] = value;
    }
}

bool formula_of_program(Formula *formula, const lineal_instruction *code, size_t length,
                        uint32_t width, const double *offsets) {
    if (!formula_open(formula, width))
        return false;
    Scaled registers[LINEAL_MAX_REGISTERS];
    const Translation translation = {formula, FACTORS_STAY, .offsets = offsets};
    translate(&translation, code, length, registers);
    for (uint32_t output = 0; output < width; output++)
        formula->outputs[output] = translation_settle(&translation, registers[output]);
    return !formula->failed;
}
