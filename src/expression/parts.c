/* Collecting the parts of a sum or a product, and writing them as nodes. */
#include "expression/algebra.h"

#include "base/number.h"
#include <string.h>

bool expression_keeps_sign(const Expression *expression, NodeId id) {
    const Node *node = &expression->nodes[id];
    const NodeId a = node->operands[0], b = node->operands[1];
    switch (node->op) {
    case NODE_CONSTANT:
        return node->value >= 0;
    case NODE_FEATURE:
        return expression->not_negative && expression->not_negative[node->index];
    case LINEAL_ADD:
    case LINEAL_MUL:
    case LINEAL_DIV:
        return expression_keeps_sign(expression, b) && expression_keeps_sign(expression, a);
    case LINEAL_ABS:
    case LINEAL_SQUARE:
    case LINEAL_SQRT:
    case LINEAL_POW:
    case LINEAL_EXP:
        return true;
    default:
        return node->op != LINEAL_NEG && operator_has(node->op, OPERATOR_ODD) &&
               operator_table[node->op].period == 0 && expression_keeps_sign(expression, a);
    }
}

/* Exponents add unless that would change where a sign is kept. */
static bool can_merge(const Expression *expression, Part a, Part b) {
    return (is_odd(a.number) != is_odd(b.number)) == is_odd(a.number + b.number) ||
           expression_keeps_sign(expression, a.node);
}

void parts_remove(Parts *parts, uint32_t index) {
    memmove(parts->parts + index, parts->parts + index + 1,
            (--parts->count - index) * sizeof(Part));
}

void parts_collect(Expression *expression, Parts *parts, Part part, bool is_product) {
    for (uint32_t i = 0; i < parts->count; i++) {
        Part *like = &parts->parts[i];
        if (like->node != part.node || (is_product && !can_merge(expression, *like, part)))
            continue;
        if ((like->number += part.number) == 0)
            parts_remove(parts, i);
        return;
    }
    if (part.number == 0 || (expression->full |= parts->count == MOST_PARTS))
        return;
    Part *at = parts->parts + parts->count++;
    for (; at > parts->parts &&
           (at[-1].rank != part.rank ? at[-1].rank > part.rank : at[-1].node > part.node);
         at--)
        *at = at[-1];
    *at = part;
}

/* 0 stands for a product of nothing. */
static NodeId multiply(Expression *expression, NodeId a, NodeId b) {
    const Node *right = &expression->nodes[b];
    if (a && right->op == LINEAL_AQ && expression_constant(expression, 1) == right->operands[0])
        return expression_apply(expression, LINEAL_AQ, a, right->operands[1]);
    return a && b ? expression_apply(expression, LINEAL_MUL, a, b) : a | b;
}

/* Roots and squares of several factors are taken once. */
static bool share_power(Part a, Part b) {
    return fabs(a.number) == fabs(b.number) && fabs(a.number) != 1;
}

/* Multiplies the numerator or the denominator by a factor and those that share its power. */
static void write_power(Expression *expression, const Parts *product, const Part *first,
                        NodeId *sides) {
    NodeId bases[2] = {0, 0};
    for (const Part *part = product->parts; part < product->parts + product->count; part++) {
        if (part != first && !share_power(*part, *first))
            continue;
        if (part < first)
            return;
        bases[part->number < 0] = multiply(expression, bases[part->number < 0], part->node);
    }
    const NodeId base = bases[0] && bases[1]
                            ? expression_apply(expression, LINEAL_DIV, bases[0], bases[1])
                            : bases[0] | bases[1];
    sides[!bases[0]] = multiply(expression, sides[!bases[0]],
                                expression_power(expression, base, fabs(first->number)));
}

/* A coefficient such as 1/3 or 1/(4 pi), whose digits never end, becomes a divisor. */
NodeId parts_write_product(Expression *expression, const Parts *product) {
    double coefficient = product->constant;
    if (!product->count || coefficient == 0)
        return expression_constant(expression, coefficient);
    NodeId sides[2] = {0, 0};
    Fraction fraction;
    if (fabs(coefficient) < 0.5 && number_as_fraction(coefficient, &fraction) &&
        fabs(fraction.above) == 1 && fraction.pi_power <= 0) {
        sides[1] = expression_constant(
            expression, fraction_value((Fraction){fraction.below, 1, -fraction.pi_power}));
        coefficient = fraction.above;
    }
    sides[0] = coefficient == 1 ? 0 : expression_constant(expression, coefficient);
    for (uint32_t i = 0; i < product->count; i++)
        write_power(expression, product, product->parts + i, sides);
    sides[0] = sides[0] ? sides[0] : expression_constant(expression, 1);
    return sides[1] ? expression_apply(expression, LINEAL_DIV, sides[0], sides[1]) : sides[0];
}

static NodeId add_term(Expression *expression, NodeId sum, NodeId term, double coefficient) {
    Parts product;
    expression_factors(expression, term, &product);
    product.constant *= sum ? fabs(coefficient) : coefficient;
    return expression_apply(expression, sum && coefficient < 0 ? LINEAL_SUB : LINEAL_ADD, sum,
                            parts_write_product(expression, &product));
}

/* What goes first: a positive term, else a positive constant, else any term. */
NodeId parts_write_sum(Expression *expression, const Parts *sum, double divisor) {
    uint32_t first = 0;
    while (first < sum->count && !(sum->parts[first].number / divisor > 0))
        first++;
    const NodeId constant = expression_constant(expression, sum->constant / divisor);
    const bool constant_leads = first == sum->count && (!first || sum->constant / divisor > 0);
    NodeId result = constant_leads ? constant : 0;
    if (first < sum->count)
        result =
            add_term(expression, 0, sum->parts[first].node, sum->parts[first].number / divisor);
    for (uint32_t i = 0; i < sum->count; i++)
        if (i != first)
            result =
                add_term(expression, result, sum->parts[i].node, sum->parts[i].number / divisor);
    return constant_leads ? result : expression_apply(expression, LINEAL_ADD, result, constant);
}
