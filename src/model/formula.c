/* A program as a graph of values, by hash-consing. */
#include "model/formula.h"

#include "base/float_mode.h"
#include "exec/scalar/scalar.h"
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static NodeId *place_of(const Formula *formula, const Node *node) {
    for (size_t at = XXH3_64bits(node, sizeof *node);; at++) {
        NodeId *place = &formula->index[at & (2 * (size_t)formula->capacity - 1)];
        if (!*place ||
            !memcmp((const char *)&formula->nodes[*place - 1], (const char *)node, sizeof *node))
            return place;
    }
}

static bool grow(Formula *formula) {
    uint32_t capacity = MAX(2 * formula->capacity, 256);
    NodeId *index = calloc(2 * (size_t)capacity, sizeof *index);
    Node *nodes = index ? reallocarray(formula->nodes, capacity, sizeof *nodes) : NULL;
    free(nodes ? formula->index : index);
    if (!nodes)
        return false;
    formula->nodes = nodes;
    formula->index = index;
    formula->capacity = capacity;
    for (NodeId id = 0; id < formula->count; id++)
        *place_of(formula, &nodes[id]) = id + 1;
    return true;
}

static NodeId intern(Formula *formula, Node node) {
    if (formula->count == formula->capacity && !grow(formula)) {
        formula->failed = true;
        return 0;
    }
    NodeId *place = place_of(formula, &node);
    if (!*place) {
        formula->nodes[formula->count] = node;
        *place = ++formula->count;
    }
    return *place - 1;
}

bool formula_open(Formula *formula, uint32_t width) {
    *formula = (Formula){.width = width};
    formula_constant(formula, 0);
    return !formula->failed;
}

void formula_clear(Formula *formula) {
    free(formula->nodes);
    free(formula->index);
}

NodeId formula_constant(Formula *formula, float value) {
    value = flush_denormal(value);
    return intern(formula, (Node){NODE_CONSTANT, .leaf.constant = value == 0 ? 0 : value});
}

NodeId formula_feature(Formula *formula, uint32_t feature) {
    return intern(formula, (Node){NODE_FEATURE, .leaf.index = feature});
}

#define UNCHANGED UINT32_MAX

/* The same value with the other sign, if that is simpler. */
static NodeId without_sign(Formula *formula, NodeId id) {
    const Node node = formula->nodes[id];
    if (node.op == LINEAL_NEG)
        return node.operands[0];
    if (node.op == NODE_CONSTANT && node.leaf.constant < 0)
        return formula_constant(formula, -node.leaf.constant);
    if (node.op != LINEAL_MUL || formula->nodes[node.operands[0]].op != NODE_CONSTANT)
        return UNCHANGED;
    NodeId factor = without_sign(formula, node.operands[0]);
    return factor == UNCHANGED ? factor
                               : formula_apply(formula, LINEAL_MUL, factor, node.operands[1]);
}

static NodeId simplify_sum(Formula *formula, unsigned op, NodeId a, NodeId b) {
    if (!b)
        return a;
    if (!a)
        return formula_apply(formula, op == LINEAL_ADD ? LINEAL_COPY : LINEAL_NEG, b, 0);
    NodeId positive = without_sign(formula, b);
    return positive == UNCHANGED
               ? positive
               : formula_apply(formula, op == LINEAL_ADD ? LINEAL_SUB : LINEAL_ADD, a, positive);
}

static NodeId simplify_product(Formula *formula, NodeId a, NodeId b) {
    const Node left = formula->nodes[a], right = formula->nodes[b];
    if (right.op == NODE_CONSTANT && left.op != NODE_CONSTANT)
        return formula_apply(formula, LINEAL_MUL, b, a);
    if (node_is(&left, 1) || node_is(&left, -1))
        return formula_apply(formula, node_is(&left, 1) ? LINEAL_COPY : LINEAL_NEG, b, 0);
    return a == b ? formula_apply(formula, LINEAL_SQUARE, a, 0) : UNCHANGED;
}

static bool is_truth_value(const Formula *formula, const Node *node) {
    return operator_has(node->op, OPERATOR_LOGICAL) ||
           (formula->boolean && node->op == NODE_FEATURE);
}

static NodeId simplify_negation(Formula *formula, Node operand) {
    static const uint8_t opposites[] = {[LINEAL_AND] = LINEAL_NAND,
                                        [LINEAL_NAND] = LINEAL_AND,
                                        [LINEAL_OR] = LINEAL_NOR,
                                        [LINEAL_NOR] = LINEAL_OR};
    if (operand.op < COUNT_OF(opposites) && opposites[operand.op])
        return formula_apply(formula, opposites[operand.op], operand.operands[0],
                             operand.operands[1]);
    return operand.op == LINEAL_NOT && is_truth_value(formula, &formula->nodes[operand.operands[0]])
               ? operand.operands[0]
               : UNCHANGED;
}

/* With a constant or twice the same operand, it is a function of one value at most. */
static NodeId simplify_logic(Formula *formula, unsigned op, NodeId a, NodeId b) {
    const Node left = formula->nodes[a], right = formula->nodes[b];
    if (left.op == NODE_CONSTANT)
        return formula_apply(formula, op, b, a);
    if (a != b && right.op != NODE_CONSTANT)
        return UNCHANGED;
    const float if_false = scalar_operate(NULL, op, 0, a == b ? 0 : right.leaf.constant),
                if_true = scalar_operate(NULL, op, 1, a == b ? 1 : right.leaf.constant);
    return if_false == if_true              ? formula_constant(formula, if_true)
           : if_false != 0                  ? formula_apply(formula, LINEAL_NOT, a, 0)
           : is_truth_value(formula, &left) ? a
                                            : UNCHANGED;
}

static NodeId simplify(Formula *formula, unsigned op, NodeId a, NodeId b) {
    const Node left = formula->nodes[a], right = formula->nodes[b];
    switch (op) {
    case LINEAL_ADD:
    case LINEAL_SUB:
        return simplify_sum(formula, op, a, b);
    case LINEAL_MUL:
        return simplify_product(formula, a, b);
    case LINEAL_DIV:
        return !b ? formula_constant(formula, 1) : node_is(&right, 1) ? a : UNCHANGED;
    case LINEAL_AQ:
        return b ? UNCHANGED : a;
    case LINEAL_MIN:
    case LINEAL_MAX:
        return a == b ? a : UNCHANGED;
    case LINEAL_COPY:
        return a;
    case LINEAL_NEG:
        return without_sign(formula, a);
    case LINEAL_ABS:
    case LINEAL_SQUARE:
    case LINEAL_SQRT:
    case LINEAL_LOG:
    case LINEAL_POW:
        return left.op == LINEAL_NEG || left.op == LINEAL_ABS
                   ? formula_apply(formula, op, left.operands[0], b)
                   : UNCHANGED;
    case LINEAL_NOT:
        return simplify_negation(formula, left);
    default:
        return operator_has(op, OPERATOR_LOGICAL) ? simplify_logic(formula, op, a, b) : UNCHANGED;
    }
}

NodeId formula_apply(Formula *formula, unsigned op, NodeId a, NodeId b) {
    b = operator_table[op].operands == 2 ? b : 0;
    const Node *left = &formula->nodes[a], *right = &formula->nodes[b];
    if (left->op == NODE_CONSTANT && right->op == NODE_CONSTANT && !is_own(op)) {
        FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
        float value = scalar_operate(NULL, op, left->leaf.constant, right->leaf.constant);
        float_mode_swap(mode);
        if (isfinite(value))
            return formula_constant(formula, value);
    }
    NodeId simpler = formula->failed ? 0 : simplify(formula, op, a, b);
    return simpler != UNCHANGED ? simpler : intern(formula, (Node){op, {a, b}});
}

NodeId formula_select(Formula *formula, NodeId condition, NodeId then, NodeId otherwise) {
    if (formula->nodes[condition].op == NODE_CONSTANT || then == otherwise)
        return condition ? then : otherwise;
    return intern(formula, (Node){NODE_SELECT, {condition, then, otherwise}});
}

uint32_t *formula_count_uses(const Formula *formula) {
    uint32_t *uses = formula->failed ? NULL : calloc(formula->count, sizeof *uses);
    for (uint32_t output = 0; uses && output < formula->width; output++)
        uses[formula->outputs[output]]++;
    for (NodeId id = formula->count; uses && id--;)
        for (int i = 0; uses[id] && i < node_arity(&formula->nodes[id]); i++)
            uses[formula->nodes[id].operands[i]]++;
    return uses;
}
