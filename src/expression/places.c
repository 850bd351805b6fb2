/* The places of sums, terms and functions in an expression. */
#include "expression/algebra.h"

typedef struct {
    const Expression *expression;
    PlaceKind kind;
    uint32_t wanted, count;
    Place *here, *found;
} Finder;

/* What a node is to the one above it. */
typedef enum { OPERAND, ADDEND, FACTOR } Role;

static void note(Finder *finder, PlaceKind kind, NodeId id, double sign) {
    if (kind != finder->kind || finder->count++ != finder->wanted)
        return;
    *finder->found = *finder->here;
    finder->found->node = id;
    finder->found->sign = sign;
}

static bool makes_product(const Expression *expression, const Node *node) {
    return node->op == LINEAL_MUL || node->op == LINEAL_DIV || node->op == LINEAL_NEG ||
           node->op == LINEAL_SQUARE || node->op == LINEAL_SQRT ||
           (node->op == LINEAL_POW && is_constant(expression, node->operands[1]));
}

/* As expression_power writes one: its base is in it twice, and counts once. */
static bool is_odd_power(const Expression *expression, const Node *node) {
    const Node *left = node->op == LINEAL_MUL ? &expression->nodes[*node->operands] : node;
    while (node->op == LINEAL_MUL && left->op == LINEAL_SQUARE) {
        if (*left->operands == node->operands[1])
            return true;
        left = &expression->nodes[*left->operands];
    }
    return false;
}

static void visit(Finder *finder, NodeId id, Role role, double sign) {
    const Node *node = &finder->expression->nodes[id];
    const bool adds = operator_has(node->op, OPERATOR_ADDITIVE),
               calls = !adds && node_arity(node->op) && !makes_product(finder->expression, node);
    if (role == OPERAND || (adds && role == FACTOR))
        note(finder, PLACE_SUM, id, sign);
    if (adds || role != FACTOR)
        note(finder, adds ? PLACE_RUN : PLACE_TERM, id, sign);
    if (role != FACTOR && node->op == NODE_CONSTANT)
        note(finder, PLACE_CONSTANT, id, sign);
    if (calls)
        note(finder, PLACE_FUNCTION, id, 0);
    Place *here = finder->here;
    const int arity = is_odd_power(finder->expression, node) ? 1 : node_arity(node->op);
    for (int i = 0; i < arity && here->depth < MOST_PLACE_DEPTH; i++) {
        here->parents[here->depth] = id;
        here->turns[here->depth++] = i;
        visit(finder, node->operands[i],
              adds    ? ADDEND
              : calls ? OPERAND
                      : FACTOR,
              !adds                         ? 0
              : i && node->op == LINEAL_SUB ? -sign
                                            : sign);
        here->depth--;
    }
}

uint32_t expression_place(const Expression *expression, NodeId root, PlaceKind kind, uint32_t index,
                          Place *place) {
    Place here;
    here.depth = 0;
    Finder finder = {expression, kind, index, 0, &here, place};
    visit(&finder, root, OPERAND, 1);
    return finder.count;
}

NodeId place_fill(Expression *expression, const Place *place, NodeId node) {
    NodeId old_base = 0, new_base = 0;
    for (uint32_t level = place->depth; level--;) {
        Node parent = expression->nodes[place->parents[level]];
        if (parent.op == LINEAL_SQUARE && expression->nodes[*parent.operands].op != LINEAL_SQUARE) {
            old_base = *parent.operands;
            new_base = node;
        }
        if (is_odd_power(expression, &parent) && parent.operands[1] == old_base)
            parent.operands[1] = new_base;
        parent.operands[place->turns[level]] = node;
        node = expression_make(expression, parent);
    }
    return node;
}
