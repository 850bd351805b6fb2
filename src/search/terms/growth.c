/* Growing and changing one term. */
#include "search/terms/growth.h"

#include "base/float_mode.h"
#include "exec/scalar/scalar.h"
#include "search/tunables.h"

static bool allows(const Grower *grower, unsigned op) {
    return grower->language->allowed >> op & 1;
}

static NodeId feature(Grower *grower) {
    return expression_leaf(&grower->expression, NODE_FEATURE,
                           random_below(grower->random, grower->language->features));
}

static NodeId constant(Grower *grower, float value) {
    return expression_constant(&grower->expression, isfinite(value) ? flush_denormal(value) : 1);
}

static NodeId pair(Grower *grower, unsigned op, NodeId a, NodeId b) {
    return expression_apply(&grower->expression, op, a, b);
}

static float value_on_row(const Grower *grower, NodeId id, size_t row) {
    const Node *node = &grower->expression.nodes[id];
    if (!node_arity(node->op))
        return node->op == NODE_CONSTANT ? (float)node->value
                                         : grower->language->table->columns[node->index][row];
    const float a = value_on_row(grower, node->operands[0], row),
                value = scalar_operate(grower->language->own, node->op, a,
                                       value_on_row(grower, node->operands[1], row));
    return is_condition(node->op) ? value_on_row(grower, node->operands[value != 0 ? 2 : 3], row)
                                  : value;
}

static float sample(const Grower *grower, NodeId id) {
    return value_on_row(grower, id, random_below(grower->random, grower->language->rows));
}

static float signed_unit(const Grower *grower) {
    return (float)(2 * random_unit(grower->random) - 1);
}

static NodeId shifted(Grower *grower, NodeId id) {
    if (!allows(grower, LINEAL_SUB) && !allows(grower, LINEAL_ADD))
        return id;
    const float by = sample(grower, id);
    return allows(grower, LINEAL_SUB) ? pair(grower, LINEAL_SUB, id, constant(grower, by))
                                      : pair(grower, LINEAL_ADD, id, constant(grower, -by));
}

/* So that it varies by a few units, which is where functions such as sin and tanh bend. */
static NodeId scaled(Grower *grower, NodeId id) {
    if (!allows(grower, LINEAL_MUL))
        return id;
    float middle = sample(grower, id), spread = fabsf(sample(grower, id) - middle);
    spread += fabsf(sample(grower, id) - middle);
    return pair(grower, LINEAL_MUL, constant(grower, 4 * signed_unit(grower) / spread), id);
}

static NodeId argument_for(Grower *grower, unsigned op, NodeId id) {
    id = chance(grower->random, SHIFT_ODDS) ? shifted(grower, id) : id;
    return operator_has(op, OPERATOR_BENDS) && chance(grower->random, SCALE_ODDS)
               ? scaled(grower, id)
               : id;
}

/* A constant as a factor would only repeat the readout's weight. What is added or compared is first
 * brought to a like size. */
static NodeId partner_for(Grower *grower, unsigned op, NodeId base) {
    const bool additive = operator_has(op, OPERATOR_ADDITIVE),
               compares = operator_has(op, OPERATOR_COMPARES);
    if ((additive || compares || op == LINEAL_POW) && chance(grower->random, 50))
        return constant(grower,
                        additive || compares ? sample(grower, base) : 3 * signed_unit(grower));
    const NodeId partner = feature(grower);
    if ((additive || compares) && allows(grower, LINEAL_MUL)) {
        float ratio = sample(grower, base);
        ratio /= sample(grower, partner);
        return pair(grower, LINEAL_MUL,
                    constant(grower, ratio * (additive ? signed_unit(grower) : 1)), partner);
    }
    return additive || compares ? partner : argument_for(grower, op, partner);
}

static NodeId join(Grower *grower, unsigned op, NodeId a, NodeId b) {
    bool swap = !operator_has(op, OPERATOR_COMMUTES) && chance(grower->random, 50);
    return pair(grower, op, swap ? b : a, swap ? a : b);
}

NodeId grow_operation(Grower *grower, NodeId base) {
    const unsigned op = allows(grower, LINEAL_MUL) && chance(grower->random, PRODUCT_ODDS)
                            ? LINEAL_MUL
                            : draw_operator(grower->language, grower->random);
    if (node_arity(op) == 1)
        return pair(grower, op, argument_for(grower, op, base), 0);
    if (!is_condition(op))
        return join(grower, op, base, partner_for(grower, op, base));
    Node choice = {op, .operands = {feature(grower), 0, 0, base}};
    choice.operands[1] = constant(grower, sample(grower, choice.operands[0]));
    choice.operands[2] = partner_for(grower, op, base);
    return expression_add(&grower->expression, choice);
}

NodeId grow_expression(Grower *grower) {
    NodeId root = feature(grower);
    for (uint32_t odds = FIRST_OPERATION_ODDS; chance(grower->random, odds); odds /= 2)
        root = grow_operation(grower, root);
    return root;
}

NodeId grow_join(Grower *grower, NodeId base, NodeId other) {
    unsigned op = draw_operator(grower->language, grower->random);
    if (allows(grower, LINEAL_MUL) && node_arity(op) != 2)
        op = LINEAL_MUL;
    return node_arity(op) == 2 ? join(grower, op, base, other) : other;
}

/* Another constant, feature or operator. */
static NodeId another(Grower *grower, Node node) {
    if (node.op == NODE_FEATURE)
        return feature(grower);
    if (node.op == NODE_CONSTANT) {
        float value = (float)node.value;
        nudge(grower->random, &value);
        return constant(grower, value);
    }
    for (unsigned attempt = 0, old = node.op; attempt < ATTEMPTS && node.op == old; attempt++) {
        const unsigned op = draw_operator(grower->language, grower->random);
        node.op = node_arity(op) == node_arity(old) ? op : old;
    }
    return expression_make(&grower->expression, node);
}

NodeId grow_change(Grower *grower, NodeId id) {
    const Node node = grower->expression.nodes[id];
    const uint32_t draw = random_below(grower->random, 4), arity = node_arity(node.op);
    if (draw == 0 || node.op == NODE_CONSTANT)
        return another(grower, node);
    if (draw == 1 && arity)
        return node.operands[random_below(grower->random, arity)];
    return draw < 3 ? grow_operation(grower, id) : grow_expression(grower);
}
