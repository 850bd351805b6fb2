/* Taking an expression apart into terms and factors, and simplifying it on the way. */
#include "expression/algebra.h"

#include "exec/scalar/math.h"

/* A constant in an exponential becomes a factor, unless that would near the limits of float32. */
static const double most_exponent_moved = 50;

/* A phase this near to a multiple of a right angle is that multiple. */
static const double phase_tolerance = 1e-7;

typedef enum {
    AS_WRITTEN, /* factors are left alone */
    COLLECTED,  /* so are brackets and functions, but for what is inside them */
    BRACKETED,  /* brackets give up their first coefficient; what is inside factors is left alone */
    NORMAL
} Form;

/* A product that is being gathered. In the normal form its exponentials join into one. */
typedef struct {
    Expression *expression;
    Parts *parts;
    NodeId logarithm; /* of those exponentials */
} Product;

static void gather_terms(Expression *expression, NodeId id, double coefficient, Form form,
                         Parts *sum);
static void gather_factors(Product *product, NodeId id, double exponent, bool magnitude, Form form);

static void terms_of(Expression *expression, NodeId id, Form form, Parts *sum) {
    sum->constant = sum->count = 0;
    gather_terms(expression, id, 1, form, sum);
}

static NodeId rewrite(Expression *expression, NodeId id, Form form) {
    Parts sum;
    terms_of(expression, id, form, &sum);
    return parts_write_sum(expression, &sum, 1);
}

/* The coefficient of a sum's first term. */
static double lead_of(const Parts *sum) {
    return sum->count ? sum->parts->number : 1;
}

/* A lone term gives up its coefficient and its first exponent. */
static NodeId logarithm(Expression *expression, const Parts *sum) {
    if (sum->count != 1 || sum->constant != 0)
        return expression_apply(expression, LINEAL_LOG, parts_write_sum(expression, sum, 1), 0);
    Parts product;
    expression_factors(expression, sum->parts->node, &product);
    const double exponent = lead_of(&product);
    for (uint32_t i = 0; i < product.count; i++)
        product.parts[i].number /= exponent;
    const NodeId base = parts_write_product(expression, &product);
    const NodeId call = expression->nodes[base].op == LINEAL_EXP
                            ? *expression->nodes[base].operands
                            : expression_apply(expression, LINEAL_LOG, base, 0);
    return expression_apply(expression, LINEAL_ADD, expression_times(expression, exponent, call),
                            expression_constant(expression, precise_log(fabs(lead_of(sum)))));
}

/* With a positive first term, and a phase within an eighth of a turn. */
static NodeId sinusoid(Expression *expression, unsigned op, Parts *angle) {
    const double sign = copysign(1, lead_of(angle)), whole = rint(sign * angle->constant / M_PI_2);
    angle->constant -= sign * whole * M_PI_2;
    angle->constant = fabs(angle->constant) < phase_tolerance ? 0 : angle->constant;
    double quarters = whole + (op == LINEAL_COS);
    quarters -= 4 * floor(quarters / 4);
    return expression_times(expression, (op == LINEAL_SIN ? sign : 1) * (quarters < 2 ? 1 : -1),
                            expression_apply(expression, is_odd(quarters) ? LINEAL_COS : LINEAL_SIN,
                                             parts_write_sum(expression, angle, sign), 0));
}

/* Both sides give up the first one's coefficient, and a constant goes second. */
static NodeId comparison(Expression *expression, Node node, const Parts *a) {
    Parts b;
    expression_terms(expression, node.operands[1], &b);
    const bool swap = !a->count && !is_condition(node.op);
    const double lead = lead_of(swap ? &b : a);
    node.operands[swap] = parts_write_sum(expression, a, lead);
    node.operands[!swap] = parts_write_sum(expression, &b, lead);
    if (lead < 0)
        node.op =
            (is_condition(node.op) ? LINEAL_IF_LESS + LINEAL_IF_GREATER : LINEAL_MIN + LINEAL_MAX) -
            node.op;
    return expression_times(expression, is_condition(node.op) ? 1 : lead,
                            expression_make(expression, node));
}

static NodeId rewrite_call(Expression *expression, Node node, Form form) {
    Parts a;
    terms_of(expression, *node.operands, form, &a);
    for (int i = 1; i < node_arity(node.op); i++)
        node.operands[i] = rewrite(expression, node.operands[i], form);
    if (form == NORMAL && node.op == LINEAL_LOG)
        return logarithm(expression, &a);
    if (form == NORMAL && (node.op == LINEAL_SIN || node.op == LINEAL_COS))
        return sinusoid(expression, node.op, &a);
    if (form == NORMAL && operator_has(node.op, OPERATOR_COMPARES))
        return comparison(expression, node, &a);
    if (node.op == LINEAL_AQ && !a.count && a.constant == 0)
        return 0;
    const double factor = form != NORMAL                        ? 1
                          : node.op == LINEAL_AQ                ? lead_of(&a)
                          : operator_has(node.op, OPERATOR_ODD) ? copysign(1, lead_of(&a))
                                                                : 1;
    *node.operands = parts_write_sum(expression, &a, factor);
    if (node.op == LINEAL_AQ && is_constant(expression, node.operands[1])) {
        const double b = expression->nodes[node.operands[1]].value;
        return expression_times(expression, factor / sqrt(1 + b * b), *node.operands);
    }
    return expression_times(expression, factor, expression_make(expression, node));
}

static void take_number(Product *product, double value, double exponent, bool magnitude) {
    const double power = exponent == 1    ? fabs(value)
                         : value == 0     ? exponent < 0
                         : exponent == -1 ? 1 / fabs(value)
                                          : precise_pow(fabs(value), exponent);
    product->parts->constant *= magnitude ? power : copysign(power, value);
}

/* Features come first, then brackets, then functions. */
static void take_factor(Product *product, NodeId id, double exponent, bool magnitude) {
    Expression *expression = product->expression;
    const Node *node = &expression->nodes[id];
    const float rank =
        node->op == NODE_FEATURE
            ? (float)node->index
            : 0x1p18F + (operator_has(node->op, OPERATOR_ADDITIVE) ? 0 : (float)node->op);
    if (magnitude && is_odd(exponent) && !expression_keeps_sign(expression, id))
        id = expression_apply(expression, LINEAL_ABS, id, 0);
    parts_collect(expression, product->parts, (Part){id, rank, exponent}, true);
}

static void take_bracket(Product *product, NodeId id, double exponent, bool magnitude, Form form) {
    Parts sum;
    terms_of(product->expression, id, form == BRACKETED ? AS_WRITTEN : form, &sum);
    const bool lone = sum.count + (sum.constant != 0) <= 1;
    const double lead = form == COLLECTED ? 1 : lead_of(&sum);
    take_number(product, lead, exponent, magnitude);
    id = parts_write_sum(product->expression, &sum, lead);
    gather_factors(product, id, exponent, magnitude, lone && form == NORMAL ? form : AS_WRITTEN);
}

/* With `magnitude`, the node's own sign is lost. Otherwise the exponent is 1 or -1. */
static void gather_factors(Product *product, NodeId id, double exponent, bool magnitude,
                           Form form) {
    Expression *expression = product->expression;
    const Node node = expression->nodes[id];
    const NodeId a = node.operands[0];
    const NodeId b = node.op == LINEAL_POW && form == NORMAL
                         ? rewrite(expression, node.operands[1], form)
                         : node.operands[1];
    if (node.op == NODE_CONSTANT) {
        take_number(product, node.value, exponent, magnitude);
    } else if (node.op == LINEAL_MUL || node.op == LINEAL_DIV) {
        gather_factors(product, a, exponent, magnitude, form);
        gather_factors(product, b, node.op == LINEAL_MUL ? exponent : -exponent, magnitude, form);
    } else if (node.op == LINEAL_NEG) {
        take_number(product, -1, 1, magnitude);
        gather_factors(product, a, exponent, magnitude, form);
    } else if (node.op == LINEAL_ABS || node.op == LINEAL_SQUARE || node.op == LINEAL_SQRT) {
        gather_factors(product, a,
                       exponent * (node.op == LINEAL_ABS      ? 1
                                   : node.op == LINEAL_SQUARE ? 2
                                                              : 0.5),
                       true, form);
    } else if (node.op == LINEAL_POW && is_constant(expression, b)) {
        gather_factors(product, a, exponent * expression->nodes[b].value, true, form);
    } else if (form == NORMAL && (node.op == LINEAL_EXP || node.op == LINEAL_POW)) {
        const NodeId own = node.op == LINEAL_EXP
                               ? a
                               : expression_apply(expression, LINEAL_MUL, b,
                                                  expression_apply(expression, LINEAL_LOG, a, 0));
        product->logarithm = expression_apply(expression, LINEAL_ADD, product->logarithm,
                                              expression_times(expression, exponent, own));
    } else if (form != AS_WRITTEN && operator_has(node.op, OPERATOR_ADDITIVE)) {
        take_bracket(product, id, exponent, magnitude, form);
    } else if ((form == NORMAL || form == COLLECTED) && node_arity(node.op)) {
        gather_factors(product, rewrite_call(expression, node, form), exponent, magnitude,
                       form == NORMAL ? BRACKETED : AS_WRITTEN);
    } else {
        take_factor(product, id, exponent, magnitude);
    }
}

/* The exponential of b*log(a) is a^b. */
static NodeId exponential(Expression *expression, NodeId operand) {
    Parts product;
    expression_factors(expression, operand, &product);
    for (uint32_t i = 0; i < product.count; i++) {
        const Node *factor = &expression->nodes[product.parts[i].node];
        if (factor->op == LINEAL_LOG && product.parts[i].number == 1) {
            parts_remove(&product, i);
            return expression_apply(expression, LINEAL_POW, *factor->operands,
                                    parts_write_product(expression, &product));
        }
    }
    return expression_apply(expression, LINEAL_EXP, operand, 0);
}

static void take_exponential(Product *product) {
    Expression *expression = product->expression;
    Parts sum;
    terms_of(expression, product->logarithm, NORMAL, &sum);
    const uint32_t count = sum.count;
    for (uint32_t i = count; i--;) {
        const Node *term = &expression->nodes[sum.parts[i].node];
        if (term->op == LINEAL_LOG) {
            gather_factors(product, *term->operands, sum.parts[i].number, true, BRACKETED);
            parts_remove(&sum, i);
        }
    }
    if (fabs(sum.constant) < most_exponent_moved || sum.count < count) {
        product->parts->constant *= precise_exp(sum.constant);
        sum.constant = 0;
    }
    gather_factors(product, exponential(expression, parts_write_sum(expression, &sum, 1)), 1, false,
                   AS_WRITTEN);
}

static void factors_of(Expression *expression, NodeId id, Form form, Parts *parts) {
    Product product = {expression, parts};
    parts->constant = 1;
    parts->count = 0;
    gather_factors(&product, id, 1, false, form);
    if (product.logarithm)
        take_exponential(&product);
}

/* Terms go by their first factors, higher powers first. */
static void gather_terms(Expression *expression, NodeId id, double coefficient, Form form,
                         Parts *sum) {
    const Node node = expression->nodes[id];
    if (operator_has(node.op, OPERATOR_ADDITIVE)) {
        gather_terms(expression, node.operands[0], coefficient, form, sum);
        gather_terms(expression, node.operands[1],
                     node.op == LINEAL_ADD ? coefficient : -coefficient, form, sum);
        return;
    }
    Parts product;
    factors_of(expression, id, form, &product);
    const Part *first = product.parts;
    coefficient *= product.constant;
    product.constant = 1;
    if (!product.count || expression->full)
        sum->constant += coefficient;
    else if (product.count == 1 && first->number == 1 && (form != COLLECTED || coefficient == 1) &&
             operator_has(expression->nodes[first->node].op, OPERATOR_ADDITIVE))
        gather_terms(expression, first->node, coefficient, form == COLLECTED ? form : AS_WRITTEN,
                     sum);
    else
        parts_collect(expression, sum,
                      (Part){parts_write_product(expression, &product),
                             first->rank - (float)(first->number / (fabs(first->number) + 1) / 2),
                             coefficient},
                      false);
}

void expression_terms(Expression *expression, NodeId id, Parts *sum) {
    terms_of(expression, id, AS_WRITTEN, sum);
}

void expression_factors(Expression *expression, NodeId id, Parts *product) {
    factors_of(expression, id, AS_WRITTEN, product);
}

NodeId expression_simplify(Expression *expression, NodeId id) {
    return rewrite(expression, id, NORMAL);
}

NodeId expression_simplify_outside(Expression *expression, NodeId id) {
    return rewrite(expression, id, AS_WRITTEN);
}

NodeId expression_collect(Expression *expression, NodeId id) {
    return rewrite(expression, id, COLLECTED);
}

NodeId expression_expand(Expression *expression, NodeId term) {
    Parts product, sum;
    expression_factors(expression, term, &product);
    for (uint32_t i = 0; i < product.count; i++) {
        const Part factor = product.parts[i];
        if (!operator_has(expression->nodes[factor.node].op, OPERATOR_ADDITIVE) ||
            factor.number != 1)
            continue;
        parts_remove(&product, i);
        const NodeId rest = parts_write_product(expression, &product);
        expression_terms(expression, factor.node, &sum);
        for (Part *part = sum.parts; part < sum.parts + sum.count; part++)
            part->node = expression_apply(expression, LINEAL_MUL, rest, part->node);
        const NodeId last =
            sum.constant != 0 ? expression_times(expression, sum.constant, rest) : 0;
        sum.constant = 0;
        return expression_apply(expression, LINEAL_ADD, parts_write_sum(expression, &sum, 1), last);
    }
    return term;
}
