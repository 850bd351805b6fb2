/* Proving that a formula only rises or only falls with a feature, by bounds on its slope. */
#include "expression/bounds.h"

enum { MOST_HALVINGS = 40 };

static const Interval flat = {0, 0};

static bool is_flat(Interval slope) {
    return slope.least == 0 && slope.most == 0;
}

/* No slope is NaN, and 0 times infinity is 0 here. */
static Interval product(Interval a, Interval b) {
    Interval result = {INFINITY, -INFINITY};
    for (int corner = 0; corner < 4; corner++) {
        const double x = corner % 2 ? a.most : a.least, y = corner / 2 ? b.most : b.least,
                     value = x == 0 || y == 0 ? 0 : x * y;
        result = (Interval){fmin(result.least, value), fmax(result.most, value)};
    }
    return result;
}

static Interval sum(Interval a, Interval b) {
    return (Interval){fmax(a.least + b.least, -INFINITY), fmin(a.most + b.most, INFINITY)};
}

static Interval difference(Interval a, Interval b) {
    return sum(a, (Interval){-b.most, -b.least});
}

/* Where a condition switches, its value jumps from one branch to the other. */
static Interval slope_of_condition(const Node *node, const Interval *values,
                                   const Interval *slopes) {
    const NodeId *operands = node->operands;
    const bool less = node->op == LINEAL_IF_LESS;
    const Interval margin = difference(values[operands[less]], values[operands[!less]]),
                   chosen = slopes[operands[2]], other = slopes[operands[3]];
    if (margin.least > 0 || margin.most <= 0)
        return margin.least > 0 ? chosen : other;
    const Interval jump = product(difference(values[operands[2]], values[operands[3]]),
                                  difference(slopes[operands[less]], slopes[operands[!less]]));
    return sum((Interval){fmin(chosen.least, other.least), fmax(chosen.most, other.most)},
               product(jump, (Interval){0, INFINITY}));
}

/* By one operand. At 0, the table's slope of a root or a power is 0 over 0. */
static Interval partial_slope(const Node *node, NodeId id, int operand, const Interval *values) {
    const Interval a = values[node->operands[0]], b = values[node->operands[1]];
    if (is_own(node->op) || operator_has(node->op, OPERATOR_LOGICAL) ||
        (node->op != LINEAL_ASIN && needs_guard(node, values, 0)))
        return EVERY_NUMBER;
    const bool raises = node->op == LINEAL_SQRT || (node->op == LINEAL_POW && b.least >= 0);
    if ((raises && !operand && a.least == 0) || node->op == LINEAL_ASIN)
        return (Interval){0, INFINITY};
    if (node->op == LINEAL_ABS && (a.least >= 0 || a.most <= 0))
        return a.least >= 0 ? (Interval){1, 1} : (Interval){-1, -1};
    if (operator_has(node->op, OPERATOR_COMPARES) && (a.most < b.least || b.most < a.least)) {
        const double taken = (a.most < b.least) == (node->op == LINEAL_MIN) ? !operand : operand;
        return (Interval){taken, taken};
    }
    return interval_of_slope(node->op, operand, (Interval[]){a, b, values[id]});
}

static Interval slope_over(const Domain *domain, const Monotony *claim) {
    Interval *slopes = claim->slopes;
    domain_is_plainly_regular(domain);
    EACH_NODE (id, domain->order) {
        const Node *node = &domain->nodes[id];
        slopes[id] =
            node->op == NODE_FEATURE && node->index == claim->feature ? (Interval){1, 1} : flat;
        if (is_condition(node->op))
            slopes[id] = slope_of_condition(node, domain->values, slopes);
        for (int i = 0; !is_condition(node->op) && i < node_arity(node->op); i++)
            if (!is_flat(slopes[node->operands[i]]))
                slopes[id] = sum(slopes[id], product(slopes[node->operands[i]],
                                                     partial_slope(node, id, i, domain->values)));
    }
    return product(slopes[domain->order.end[-1]], (Interval){claim->sign, claim->sign});
}

/* The range whose halving narrows the slope most; NULL if no feature is left to halve. */
static Interval *best_to_halve(const Domain *domain, const Monotony *claim, int *passes_left) {
    Interval *best = NULL;
    double highest = -INFINITY;
    EACH_NODE (id, domain->order) {
        if (domain->nodes[id].op != NODE_FEATURE)
            continue;
        Interval *range = &domain->features[domain->nodes[id].index];
        const Interval whole = *range;
        range->least = range->most = whole.least / 2 + whole.most / 2;
        const Interval slope = slope_over(domain, claim);
        *range = whole;
        --*passes_left;
        const double narrowness = fmax(slope.least - slope.most, -1e300);
        if (whole.least < whole.most &&
            (narrowness > highest ||
             (narrowness == highest && domain->nodes[id].index == claim->feature))) {
            highest = narrowness;
            best = range;
        }
    }
    return best;
}

static bool prove(const Domain *domain, const Monotony *claim, int depth, int *passes_left) {
    const Interval slope = slope_over(domain, claim);
    if (slope.least >= 0)
        return true;
    if (slope.most < 0 || depth == MOST_HALVINGS || --*passes_left < 0)
        return false;
    Interval *range = best_to_halve(domain, claim, passes_left);
    if (!range)
        return false;
    const Interval whole = *range;
    const double middle = whole.least / 2 + whole.most / 2;
    bool proved = true;
    for (int half = 0; proved && half < 2; half++) {
        *range = half ? (Interval){middle, whole.most} : (Interval){whole.least, middle};
        proved = prove(domain, claim, depth + 1, passes_left);
    }
    *range = whole;
    return proved;
}

bool domain_is_monotone(const Domain *domain, const Monotony *claim, int passes) {
    return prove(domain, claim, 0, &passes);
}
