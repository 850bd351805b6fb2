/* Growing and changing the tree of one term. */
#include "search/terms/growth.h"

#include "base/common.h"
#include "base/float_mode.h"
#include "search/tunables.h"

enum { MOST_NESTED_EXPRESSIONS = 2 };

/* Nodes that one grow_operation adds itself, together with those that its callers still will. */
enum { MOST_ADDED = 10 * (MOST_NESTED_EXPRESSIONS + 1) };

static bool chance(const TreeBuilder *builder, uint32_t percent) {
    return random_below(builder->random, 100) < percent;
}

static bool allows(const TreeBuilder *builder, unsigned op) {
    return builder->language->allowed >> op & 1;
}

static TreeNodeId feature(TreeBuilder *builder) {
    uint32_t index = random_below(builder->random, builder->language->features);
    return tree_add(&builder->tree, (TreeNode){TREE_FEATURE, .leaf.index = index});
}

static TreeNodeId constant(TreeBuilder *builder, float value) {
    return tree_add(
        &builder->tree,
        (TreeNode){TREE_CONSTANT, .leaf.constant = isfinite(value) ? flush_denormal(value) : 1});
}

static TreeNodeId pair(TreeBuilder *builder, unsigned op, TreeNodeId a, TreeNodeId b) {
    return tree_add(&builder->tree, (TreeNode){op, {a, b}});
}

static float sample(const TreeBuilder *builder, TreeNodeId id) {
    return tree_value(&builder->tree, id, builder->language,
                      random_below(builder->random, builder->language->rows));
}

static float signed_unit(const TreeBuilder *builder) {
    return (float)(2 * random_unit(builder->random) - 1);
}

static TreeNodeId shifted(TreeBuilder *builder, TreeNodeId id) {
    if (!allows(builder, LINEAL_SUB) && !allows(builder, LINEAL_ADD))
        return id;
    float by = sample(builder, id);
    by += chance(builder, SHIFT_OFF_ROW_ODDS)
              ? 2 * signed_unit(builder) * (by - sample(builder, id))
              : 0;
    return allows(builder, LINEAL_SUB) ? pair(builder, LINEAL_SUB, id, constant(builder, by))
                                       : pair(builder, LINEAL_ADD, id, constant(builder, -by));
}

/* So that it varies by a few units, which is where functions such as sin and tanh bend. */
static TreeNodeId scaled(TreeBuilder *builder, TreeNodeId id) {
    if (!allows(builder, LINEAL_MUL))
        return id;
    float middle = sample(builder, id), spread = fabsf(sample(builder, id) - middle);
    spread += fabsf(sample(builder, id) - middle);
    return pair(builder, LINEAL_MUL, constant(builder, 4 * signed_unit(builder) / spread), id);
}

static TreeNodeId argument_for(TreeBuilder *builder, unsigned op, TreeNodeId id) {
    id = chance(builder, SHIFT_ODDS) ? shifted(builder, id) : id;
    return operator_has(op, OPERATOR_BENDS) && chance(builder, SCALE_ODDS) ? scaled(builder, id)
                                                                           : id;
}

static TreeNodeId partner_for(TreeBuilder *builder, unsigned op, TreeNodeId base) {
    const bool additive = operator_has(op, OPERATOR_ADDITIVE),
               compares = operator_has(op, OPERATOR_COMPARES);
    if (chance(builder, compares           ? THRESHOLD_ODDS
                        : op == LINEAL_POW ? EXPONENT_ODDS
                        : additive         ? ADDEND_ODDS
                                           : FACTOR_ODDS))
        return constant(builder,
                        additive || compares ? sample(builder, base) : 3 * signed_unit(builder));
    TreeNodeId partner =
        chance(builder, NESTED_OPERAND_ODDS) ? grow_expression(builder) : feature(builder);
    if ((additive || compares) && allows(builder, LINEAL_MUL) &&
        chance(builder, MATCHED_SCALE_ODDS)) {
        float ratio = sample(builder, base);
        ratio /= sample(builder, partner);
        return pair(builder, LINEAL_MUL,
                    constant(builder, ratio * (additive ? signed_unit(builder) : 1)), partner);
    }
    return additive || compares ? partner : argument_for(builder, op, partner);
}

static TreeNodeId join(TreeBuilder *builder, unsigned op, TreeNodeId a, TreeNodeId b) {
    bool swap = !operator_has(op, OPERATOR_COMMUTES) && chance(builder, SWAP_ODDS);
    return pair(builder, op, swap ? b : a, swap ? a : b);
}

TreeNodeId grow_operation(TreeBuilder *builder, TreeNodeId base) {
    if (builder->tree.count + MOST_ADDED > COUNT_OF(builder->tree.nodes))
        return base;
    unsigned op = allows(builder, LINEAL_MUL) && chance(builder, PRODUCT_ODDS)
                      ? LINEAL_MUL
                      : draw_operator(builder->language, builder->random);
    if (expression_arity(op) == 1)
        return pair(builder, op, argument_for(builder, op, base), 0);
    if (!is_condition(op))
        return join(builder, op, base, partner_for(builder, op, base));
    TreeNode choice = {op, {feature(builder), 0, 0, base}};
    choice.children[1] = constant(builder, sample(builder, choice.children[0]));
    choice.children[2] = partner_for(builder, op, base);
    return tree_add(&builder->tree, choice);
}

TreeNodeId grow_expression(TreeBuilder *builder) {
    TreeNodeId root = feature(builder);
    if (builder->depth == MOST_NESTED_EXPRESSIONS)
        return root;
    builder->depth++;
    for (uint32_t odds = FIRST_OPERATION_ODDS; odds > LEAST_OPERATION_ODDS && chance(builder, odds);
         odds /= 2)
        root = grow_operation(builder, root);
    builder->depth--;
    return root;
}

TreeNodeId grow_join(TreeBuilder *builder, TreeNodeId base, TreeNodeId other) {
    unsigned op = draw_operator(builder->language, builder->random);
    if (allows(builder, LINEAL_MUL) &&
        (expression_arity(op) != 2 || chance(builder, JOINED_PRODUCT_ODDS)))
        op = LINEAL_MUL;
    return expression_arity(op) == 2 ? join(builder, op, base, other) : other;
}

static void change(TreeBuilder *builder, TreeNode *node) {
    if (node->op == TREE_CONSTANT) {
        nudge(builder->random, &node->leaf.constant);
        node->leaf.constant = flush_denormal(node->leaf.constant);
    } else if (node->op == TREE_FEATURE) {
        node->leaf.index = random_below(builder->random, builder->language->features);
    } else {
        for (unsigned tries = 0, old = node->op; tries < 8 && node->op == old; tries++) {
            unsigned op = draw_operator(builder->language, builder->random);
            node->op = expression_arity(op) == expression_arity(old) ? op : old;
        }
    }
}

void grow_mutate(TreeBuilder *builder, uint32_t count) {
    TreeNode *nodes = builder->tree.nodes, *node = &nodes[random_below(builder->random, count)];
    const uint32_t draw = random_below(builder->random, 100), arity = expression_arity(node->op);
    if (draw < (node->op == TREE_CONSTANT ? NUDGE_ODDS : CHANGE_ODDS))
        change(builder, node);
    else if (draw < CHANGE_ODDS + HOIST_ODDS && arity)
        *node = nodes[node->children[random_below(builder->random, arity)]];
    else if (draw < CHANGE_ODDS + HOIST_ODDS + WRAP_ODDS)
        *node = nodes[grow_operation(builder, tree_add(&builder->tree, *node))];
    else
        *node = nodes[grow_expression(builder)];
}
