/* Growing and changing the tree of one term. */
#include "search/growth.h"

#include "base/common.h"
#include "base/float_mode.h"

enum { MOST_NESTED_SPROUTS = 2 };

/* Branches that one grow_on adds itself, together with those that its callers still will. */
enum { MOST_ADDED = 10 * (MOST_NESTED_SPROUTS + 1) };

static bool chance(const Garden *garden, uint32_t percent) {
    return random_below(garden->random, 100) < percent;
}

static bool allows(const Garden *garden, unsigned op) {
    return garden->language->allowed >> op & 1;
}

static BranchId feature(Garden *garden) {
    uint32_t index = random_below(garden->random, garden->language->features);
    return tree_add(&garden->tree, (Branch){TREE_FEATURE, .leaf.index = index});
}

static BranchId constant(Garden *garden, float value) {
    return tree_add(
        &garden->tree,
        (Branch){TREE_CONSTANT, .leaf.constant = isfinite(value) ? flush_denormal(value) : 1});
}

static BranchId pair(Garden *garden, unsigned op, BranchId a, BranchId b) {
    return tree_add(&garden->tree, (Branch){op, {a, b}});
}

static float sample(const Garden *garden, BranchId id) {
    return tree_value(&garden->tree, id, garden->language,
                      random_below(garden->random, garden->language->rows));
}

static float signed_unit(const Garden *garden) {
    return (float)(2 * random_unit(garden->random) - 1);
}

static BranchId shifted(Garden *garden, BranchId id) {
    if (!allows(garden, LINEAL_SUB) && !allows(garden, LINEAL_ADD))
        return id;
    float by = sample(garden, id);
    by += chance(garden, 50) ? 2 * signed_unit(garden) * (by - sample(garden, id)) : 0;
    return allows(garden, LINEAL_SUB) ? pair(garden, LINEAL_SUB, id, constant(garden, by))
                                      : pair(garden, LINEAL_ADD, id, constant(garden, -by));
}

/* So that it varies by a few units, which is where functions such as sin and tanh bend. */
static BranchId scaled(Garden *garden, BranchId id) {
    if (!allows(garden, LINEAL_MUL))
        return id;
    float middle = sample(garden, id), spread = fabsf(sample(garden, id) - middle);
    spread += fabsf(sample(garden, id) - middle);
    return pair(garden, LINEAL_MUL, constant(garden, 4 * signed_unit(garden) / spread), id);
}

static bool needs_scale(unsigned op) {
    return op == LINEAL_EXP || op == LINEAL_SIN || op == LINEAL_COS || op == LINEAL_TANH ||
           op == LINEAL_AQ;
}

static BranchId argument_for(Garden *garden, unsigned op, BranchId id) {
    id = chance(garden, 35) ? shifted(garden, id) : id;
    return needs_scale(op) && chance(garden, 60) ? scaled(garden, id) : id;
}

static BranchId partner_for(Garden *garden, unsigned op, BranchId stock) {
    bool additive = op == LINEAL_ADD || op == LINEAL_SUB;
    bool compares = op == LINEAL_MIN || op == LINEAL_MAX || is_condition(op);
    if (chance(garden, compares ? 60 : op == LINEAL_POW ? 70 : additive ? 25 : 8))
        return constant(garden,
                        additive || compares ? sample(garden, stock) : 3 * signed_unit(garden));
    BranchId partner = chance(garden, 20) ? grow_sprout(garden) : feature(garden);
    if ((additive || compares) && allows(garden, LINEAL_MUL) && chance(garden, 50)) {
        float ratio = sample(garden, stock);
        ratio /= sample(garden, partner);
        return pair(garden, LINEAL_MUL,
                    constant(garden, ratio * (additive ? signed_unit(garden) : 1)), partner);
    }
    return additive || compares ? partner : argument_for(garden, op, partner);
}

static BranchId join(Garden *garden, unsigned op, BranchId a, BranchId b) {
    bool swap = op != LINEAL_ADD && op != LINEAL_MUL && chance(garden, 30);
    return pair(garden, op, swap ? b : a, swap ? a : b);
}

BranchId grow_on(Garden *garden, BranchId stock) {
    if (garden->tree.count + MOST_ADDED > COUNT_OF(garden->tree.branches))
        return stock;
    unsigned op = allows(garden, LINEAL_MUL) && chance(garden, 20)
                      ? LINEAL_MUL
                      : draw_operator(garden->language, garden->random);
    if (branch_arity(op) == 1)
        return pair(garden, op, argument_for(garden, op, stock), 0);
    if (!is_condition(op))
        return join(garden, op, stock, partner_for(garden, op, stock));
    Branch choice = {op, {feature(garden), 0, 0, stock}};
    choice.children[1] = constant(garden, sample(garden, choice.children[0]));
    choice.children[2] = partner_for(garden, op, stock);
    return tree_add(&garden->tree, choice);
}

BranchId grow_sprout(Garden *garden) {
    BranchId root = feature(garden);
    if (garden->depth == MOST_NESTED_SPROUTS)
        return root;
    garden->depth++;
    for (uint32_t odds = 70; odds > 10 && chance(garden, odds); odds /= 2)
        root = grow_on(garden, root);
    garden->depth--;
    return root;
}

BranchId grow_join(Garden *garden, BranchId stock, BranchId scion) {
    unsigned op = draw_operator(garden->language, garden->random);
    if (allows(garden, LINEAL_MUL) && (branch_arity(op) != 2 || chance(garden, 30)))
        op = LINEAL_MUL;
    return branch_arity(op) == 2 ? join(garden, op, stock, scion) : scion;
}

static void change(Garden *garden, Branch *branch) {
    if (branch->op == TREE_CONSTANT) {
        nudge(garden->random, &branch->leaf.constant);
        branch->leaf.constant = flush_denormal(branch->leaf.constant);
    } else if (branch->op == TREE_FEATURE) {
        branch->leaf.index = random_below(garden->random, garden->language->features);
    } else {
        for (unsigned tries = 0, old = branch->op; tries < 8 && branch->op == old; tries++) {
            unsigned op = draw_operator(garden->language, garden->random);
            branch->op = branch_arity(op) == branch_arity(old) ? op : old;
        }
    }
}

void grow_mutate(Garden *garden, uint32_t count) {
    Branch *branches = garden->tree.branches,
           *branch = &branches[random_below(garden->random, count)];
    const uint32_t draw = random_below(garden->random, 100), arity = branch_arity(branch->op);
    if (draw < (branch->op == TREE_CONSTANT ? 90 : 20))
        change(garden, branch);
    else if (draw < 45 && arity)
        *branch = branches[branch->children[random_below(garden->random, arity)]];
    else if (draw < 90)
        *branch = branches[grow_on(garden, tree_add(&garden->tree, *branch))];
    else
        *branch = branches[grow_sprout(garden)];
}
