/* Interval arithmetic, and proofs by it. */
#include "expression/bounds.h"

#include "exec/doubles.h"
#include "exec/scalar/math.h"

enum { MOST_BOXES = 512, MOST_HALVINGS = 16, MOST_TURNS = 1000 };

static Interval join(Interval a, Interval b) {
    return (Interval){MIN(a.least, b.least), MAX(a.most, b.most)};
}

static Interval magnitude(Interval a) {
    return (Interval){MAX(MAX(a.least, -a.most), 0), MAX(-a.least, a.most)};
}

/* For an operator that only rises or only falls with its first operand. */
static Interval at_ends(unsigned op, Interval a, double b) {
    const double first = double_operate(op, a.least, b),
                 last = a.least == a.most ? first : double_operate(op, a.most, b);
    return isnan(first) || isnan(last) ? EVERY_NUMBER
                                       : (Interval){MIN(first, last), MAX(first, last)};
}

/* Whether it holds `angle` plus a whole number of periods. */
static bool passes(Interval a, double angle, double period) {
    return !(ceil((a.least - angle) / period) > floor((a.most - angle) / period));
}

static Interval wave(unsigned op, Interval a) {
    const OperatorInfo *info = &operator_table[op];
    const bool low = passes(a, info->crest - info->period / 2, info->period),
               high = passes(a, info->crest, info->period);
    const Interval ends = low && high ? a : at_ends(op, a, 0);
    return (Interval){low ? -1 : ends.least, high ? 1 : ends.most};
}

bool needs_guard(const Node *node, const Interval *values, double zero) {
    if (node->op != LINEAL_DIV && node->op != LINEAL_LOG && node->op != LINEAL_POW &&
        node->op != LINEAL_ASIN)
        return false;
    const Interval guarded = magnitude(values[node->operands[node->op == LINEAL_DIV]]);
    return node->op == LINEAL_ASIN
               ? guarded.most > 1
               : !(guarded.least > zero) &&
                     (node->op != LINEAL_POW || values[node->operands[1]].least < 0);
}

Interval interval_of_node(const Node *node, const Interval *values, const Interval *features) {
    if (!node_arity(node->op))
        return node->op == NODE_FEATURE ? features[node->index]
                                        : (Interval){node->value, node->value};
    const bool square = node->op == LINEAL_MUL && node->operands[0] == node->operands[1];
    const unsigned op = square ? LINEAL_SQUARE : node->op;
    if (is_condition(op))
        return join(values[node->operands[2]], values[node->operands[3]]);
    if (is_own(op) || (op != LINEAL_ASIN && needs_guard(node, values, 0)))
        return EVERY_NUMBER;
    if (operator_has(op, OPERATOR_LOGICAL))
        return (Interval){0, 1};
    Interval a = values[node->operands[0]];
    if (operator_table[op].period > 0)
        return wave(op, a);
    a = operator_has(op, OPERATOR_EVEN) ? magnitude(a) : a;
    if (operator_table[op].operands == 1)
        return at_ends(op, a, 0);
    const Interval b =
        op == LINEAL_AQ ? magnitude(values[node->operands[1]]) : values[node->operands[1]];
    return b.least == b.most ? at_ends(op, a, b.least)
                             : join(at_ends(op, a, b.least), at_ends(op, a, b.most));
}

static bool is_bounded(const Domain *domain, NodeId id) {
    return magnitude(domain->values[id]).most <= domain->largest;
}

/* Nothing is known of the caller's own operators, so an unbounded operand is no overflow. `seen` is
 * NULL, or has the ranges that sums and the operands of arcsines are trusted to keep. */
static bool run(const Domain *domain, const Interval *seen) {
    bool regular = true;
    EACH_NODE (id, domain->order) {
        const Node *node = &domain->nodes[id];
        domain->values[id] = seen && operator_has(node->op, OPERATOR_ADDITIVE)
                                 ? seen[id]
                                 : interval_of_node(node, domain->values, domain->features);
        bool overflows = node_arity(node->op) && !is_own(node->op) && !is_bounded(domain, id);
        for (int i = 0; overflows && i < node_arity(node->op); i++)
            overflows = is_bounded(domain, node->operands[i]);
        regular &= !overflows &&
                   !needs_guard(node, seen && node->op == LINEAL_ASIN ? seen : domain->values,
                                1 / domain->largest);
    }
    return regular;
}

bool domain_is_plainly_regular(const Domain *domain) {
    return run(domain, NULL);
}

/* Branch and bound. The features that the expression reads take turns at being halved. */
static bool prove(const Domain *domain, const NodeId *turn, int depth, int *boxes_left) {
    if (run(domain, NULL))
        return true;
    ptrdiff_t left = domain->order.end - domain->order.first;
    do
        turn = turn + 1 < domain->order.end ? turn + 1 : domain->order.first;
    while (domain->nodes[*turn].op != NODE_FEATURE && --left);
    if (!left || depth == MOST_HALVINGS || (*boxes_left -= 2) < 0)
        return false;
    Interval *range = &domain->features[domain->nodes[*turn].index];
    const Interval whole = *range;
    const double middle = whole.least / 2 + whole.most / 2;
    bool proved = true;
    for (int half = 0; proved && half < 2; half++) {
        *range = half ? (Interval){middle, whole.most} : (Interval){whole.least, middle};
        proved = prove(domain, turn, depth + 1, boxes_left);
    }
    *range = whole;
    return proved;
}

bool domain_is_regular(const Domain *domain) {
    return prove(domain, domain->order.first, 0, &(int){MOST_BOXES});
}

bool domain_holds_near_rows(const Domain *domain, const double *const *columns, size_t rows,
                            Interval *seen) {
    for (size_t row = 0; row < rows; row++)
        EACH_NODE (id, domain->order) {
            const Node *node = &domain->nodes[id];
            domain->values[id] =
                node->op == NODE_FEATURE
                    ? (Interval){columns[node->index][row], columns[node->index][row]}
                    : interval_of_node(node, domain->values, NULL);
            seen[id] = row ? join(seen[id], domain->values[id]) : domain->values[id];
        }
    return run(domain, seen);
}

double domain_waves(const Domain *domain) {
    double sum = 0;
    run(domain, NULL);
    EACH_NODE (id, domain->order) {
        const double period = operator_table[domain->nodes[id].op].period;
        const Interval *angle = &domain->values[period > 0 ? *domain->nodes[id].operands : id];
        if (period > 0)
            sum += precise_log(1 + fmin((angle->most - angle->least) / period, MOST_TURNS));
    }
    return sum;
}
