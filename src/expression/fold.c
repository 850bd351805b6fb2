/* What is done to a node as it is made: only what changes no value, not even at a guard. */
#include "expression/expression.h"

#include "exec/doubles.h"

#define UNCHANGED UINT32_MAX

static bool is_number(const Node *node, double value) {
    return node->op == NODE_CONSTANT && node->value == value;
}

/* The same value with the other sign, if that is no longer. */
static NodeId without_sign(Expression *expression, NodeId id) {
    const Node *node = &expression->nodes[id];
    if (node->op == LINEAL_NEG)
        return node->operands[0];
    if (node->op == NODE_CONSTANT && node->value < 0)
        return expression_constant(expression, -node->value);
    if (node->op != LINEAL_MUL || !is_constant(expression, node->operands[0]))
        return UNCHANGED;
    const NodeId factor = without_sign(expression, node->operands[0]);
    return factor == UNCHANGED
               ? factor
               : expression_apply(expression, LINEAL_MUL, factor, node->operands[1]);
}

static NodeId fold_sum(Expression *expression, unsigned op, NodeId a, NodeId b) {
    if (!a || !b)
        return !b ? a : op == LINEAL_ADD ? b : expression_apply(expression, LINEAL_NEG, b, 0);
    const NodeId positive = without_sign(expression, b);
    return positive == UNCHANGED
               ? positive
               : expression_apply(expression, op == LINEAL_ADD ? LINEAL_SUB : LINEAL_ADD, a,
                                  positive);
}

static NodeId fold_product(Expression *expression, NodeId a, NodeId b) {
    const Node *left = &expression->nodes[a], *right = &expression->nodes[b];
    if (right->op == NODE_CONSTANT && left->op != NODE_CONSTANT)
        return expression_apply(expression, LINEAL_MUL, b, a);
    if (is_number(left, 1) || is_number(left, -1))
        return left->value > 0 ? b : expression_apply(expression, LINEAL_NEG, b, 0);
    return a == b ? expression_apply(expression, LINEAL_SQUARE, a, 0) : UNCHANGED;
}

static bool is_truth_value(const Expression *expression, NodeId id) {
    const unsigned op = expression->nodes[id].op;
    return operator_has(op, OPERATOR_LOGICAL) || (expression->boolean && op == NODE_FEATURE);
}

static NodeId fold_negation(Expression *expression, const Node *operand) {
    static const uint8_t opposites[] = {[LINEAL_AND] = LINEAL_NAND,
                                        [LINEAL_NAND] = LINEAL_AND,
                                        [LINEAL_OR] = LINEAL_NOR,
                                        [LINEAL_NOR] = LINEAL_OR};
    const NodeId a = operand->operands[0];
    if (operand->op < COUNT_OF(opposites) && opposites[operand->op])
        return expression_apply(expression, opposites[operand->op], a, operand->operands[1]);
    return operand->op == LINEAL_NOT && is_truth_value(expression, a) ? a : UNCHANGED;
}

/* With a constant or twice the same operand, it is a function of one value at most. */
static NodeId fold_logic(Expression *expression, unsigned op, NodeId a, NodeId b) {
    if (is_constant(expression, a))
        return expression_apply(expression, op, b, a);
    if (a != b && !is_constant(expression, b))
        return UNCHANGED;
    const double if_false = double_operate(op, 0, a == b ? 0 : expression->nodes[b].value),
                 if_true = double_operate(op, 1, a == b ? 1 : expression->nodes[b].value);
    return if_false == if_true             ? expression_constant(expression, if_true)
           : if_false != 0                 ? expression_apply(expression, LINEAL_NOT, a, 0)
           : is_truth_value(expression, a) ? a
                                           : UNCHANGED;
}

static NodeId fold(Expression *expression, const Node *node) {
    const NodeId a = node->operands[0], b = node->operands[1];
    const Node *left = &expression->nodes[a], *right = &expression->nodes[b];
    if (left->op == NODE_CONSTANT && right->op == NODE_CONSTANT && !is_own(node->op)) {
        const double value = double_operate(node->op, left->value, right->value);
        if (is_condition(node->op))
            return node->operands[value != 0 ? 2 : 3];
        return isfinite(value) ? expression_constant(expression, value) : UNCHANGED;
    }
    if (operator_has(node->op, OPERATOR_EVEN) && (left->op == LINEAL_NEG || left->op == LINEAL_ABS))
        return expression_apply(expression, node->op, left->operands[0], b);
    switch (node->op) {
    case LINEAL_ADD:
    case LINEAL_SUB:
        return fold_sum(expression, node->op, a, b);
    case LINEAL_MUL:
        return fold_product(expression, a, b);
    case LINEAL_DIV:
        return !b ? expression_constant(expression, 1) : is_number(right, 1) ? a : UNCHANGED;
    case LINEAL_AQ:
        return b ? UNCHANGED : a;
    case LINEAL_MIN:
    case LINEAL_MAX:
        return a == b ? a : UNCHANGED;
    case LINEAL_NEG:
        return without_sign(expression, a);
    case LINEAL_NOT:
        return fold_negation(expression, left);
    default:
        if (operator_has(node->op, OPERATOR_LOGICAL))
            return fold_logic(expression, node->op, a, b);
        return is_condition(node->op) && node->operands[2] == node->operands[3] ? node->operands[2]
                                                                                : UNCHANGED;
    }
}

NodeId expression_make(Expression *expression, Node node) {
    if (node.op == NODE_CONSTANT || node.op == LINEAL_COPY)
        return node.op == LINEAL_COPY ? *node.operands
                                      : expression_constant(expression, node.value);
    const NodeId folded =
        expression->buckets && node_arity(node.op) ? fold(expression, &node) : UNCHANGED;
    return folded != UNCHANGED ? folded : expression_add(expression, node);
}
