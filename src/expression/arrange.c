/* Choosing among the ways to bracket an expression. A factor can move between a sum and the term
 * that holds it, so each such move is tried, and kept if the result reads better. */
#include "expression/algebra.h"

#include "base/number.h"
#include "exec/doubles.h"
#include "exec/scalar/math.h"

/* Each try rewrites the whole expression, and nobody reads a larger one as a law. */
enum { MOST_ARRANGED = 64, MOST_MOVES = 16 };

/* One more operation is worth it if it makes a number round, clears a fraction or spares the reader
 * a magnitude. The rest only break ties. */
enum { OPERATION_COST = 16, AWKWARD_COST = 20, BRACKET_COST = 5, NUMBER_COST = 3, LEAF_COST = 2 };

static uint32_t cost_of_number(double number) {
    Fraction fraction;
    if ((is_whole(4 * number) && fabs(number) <= 12) || number_as_fraction(number, &fraction))
        return 0;
    double digits = fabs(number);
    while (digits >= 1e3 && digits < INFINITY)
        digits /= 10;
    while (digits < 1e2 && digits > 0)
        digits *= 10;
    return NUMBER_COST + (fabs(digits - rint(digits)) <= 4e-6 * digits ? 0 : AWKWARD_COST);
}

/* Of a part, as it is written out. */
typedef struct {
    uint32_t cost;
    double value;    /* on the row */
    bool reciprocal; /* it is a constant over something, or has such a term */
    /* A bit for each feature that has both signs: if it is a factor, and if it divides. */
    uint64_t factors, divisors;
} Reading;

static Reading reading_of(const Expression *expression, NodeId id, const double *row) {
    const Node *node = &expression->nodes[id];
    if (node->op == NODE_CONSTANT)
        return (Reading){cost_of_number(node->value) + (node->value < 0) * BRACKET_COST,
                         node->value};
    if (node->op == NODE_FEATURE)
        return (Reading){LEAF_COST, row[node->index],
                         .factors = (uint64_t)!expression_keeps_sign(expression, id)
                                    << node->index % 64};
    const bool adds = operator_has(node->op, OPERATOR_ADDITIVE);
    Reading own = {node->op == LINEAL_SUB || node->op == LINEAL_DIV}, operands[4] = {0};
    for (int i = 0; i < node_arity(node->op); i++) {
        operands[i] = reading_of(expression, node->operands[i], row);
        own.cost += operands[i].cost;
        const bool divides = i && node->op == LINEAL_DIV;
        own.factors |= adds || divides ? 0 : operands[i].factors;
        own.divisors |= operands[i].divisors | (divides ? operands[i].factors : 0);
        if (!adds && operator_has(expression->nodes[node->operands[i]].op, OPERATOR_ADDITIVE))
            own.cost += BRACKET_COST;
    }
    own.value =
        is_own(node->op) ? 1 : double_operate(node->op, operands[0].value, operands[1].value);
    own.reciprocal = node->op == LINEAL_DIV ? is_constant(expression, *node->operands)
                                            : operands[0].reciprocal || operands[1].reciprocal;
    const bool hides_sign =
        node->op == LINEAL_SQRT || node->op == LINEAL_LOG || node->op == LINEAL_POW;
    if ((hides_sign && operands[0].value < 0) || (node->op == LINEAL_DIV && operands[1].reciprocal))
        own.cost += AWKWARD_COST;
    return own;
}

typedef struct {
    Expression *expression;
    const double *row;
    uint64_t divisors; /* no move may add one, as it would bring a pole */
    NodeId best;
    uint32_t cost;
} Arranging;

static void offer(Arranging *arranging, const Place *place, NodeId node, uint32_t mark) {
    Expression *expression = arranging->expression;
    const NodeId root = expression_collect(expression, place_fill(expression, place, node));
    const Reading reading = reading_of(expression, root, arranging->row);
    const uint32_t cost = OPERATION_COST * expression_size(expression, &root, 1) + reading.cost;
    if (cost < arranging->cost && !(reading.divisors & ~arranging->divisors) && !expression->full) {
        arranging->best = root;
        arranging->cost = cost;
    } else {
        expression_truncate(expression, mark);
    }
}

/* Writes a sum as a divisor times the sum of its terms over that divisor. */
static void try_divisor(Arranging *arranging, const Place *place, const Parts *sum,
                        double coefficient, NodeId base, double exponent) {
    Expression *expression = arranging->expression;
    const uint32_t mark = expression->count;
    const NodeId divisor = expression_power(expression, base, exponent);
    NodeId inside = 0;
    for (uint32_t i = 0; i <= sum->count; i++) {
        const NodeId term = i < sum->count
                                ? expression_times(expression, sum->parts[i].number / coefficient,
                                                   sum->parts[i].node)
                                : expression_constant(expression, sum->constant / coefficient);
        inside = expression_apply(expression, LINEAL_ADD, inside,
                                  expression_apply(expression, LINEAL_DIV, term, divisor));
    }
    offer(arranging, place,
          expression_apply(expression, LINEAL_MUL,
                           expression_times(expression, coefficient, divisor), inside),
          mark);
}

static bool is_in_all(Expression *expression, const Parts *sum, Part factor) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < sum->count; i++) {
        Parts product;
        expression_factors(expression, sum->parts[i].node, &product);
        for (const Part *own = product.parts; own < product.parts + product.count; own++)
            found += own->node == factor.node && own->number == factor.number;
    }
    return found == sum->count && sum->constant == 0;
}

/* The number that a bracket must give up for its term to have no coefficient; 1 if it is none. */
static double coefficient_around(Expression *expression, const Place *place) {
    uint32_t level = place->depth;
    while (level && !operator_has(expression->nodes[place->parents[level - 1]].op,
                                  OPERATOR_ADDITIVE | OPERATOR_BENDS | OPERATOR_COMPARES))
        level--;
    Parts product;
    expression_factors(expression, level < place->depth ? place->parents[level] : 0, &product);
    for (const Part *part = product.parts; part < product.parts + product.count; part++)
        if (part->node == place->node)
            return precise_pow(fabs(product.constant), -1 / part->number);
    return 0;
}

/* A sum that has no bracket gets one only for what all of its terms share, so a polynomial stays
 * as it is. */
static void try_sum(Arranging *arranging, const Place *place) {
    Expression *expression = arranging->expression;
    Parts sum, product;
    expression_terms(expression, place->node, &sum);
    if (sum.count + (sum.constant != 0) < 2)
        return;
    const double around = coefficient_around(expression, place);
    if (around != 0)
        try_divisor(arranging, place, &sum, around, 0, 0);
    for (uint32_t i = 0; i <= sum.count; i++) {
        const double coefficient = fabs(i < sum.count ? sum.parts[i].number : sum.constant);
        for (int sign = -1; coefficient != 0 && sign <= 1; sign += 2)
            try_divisor(arranging, place, &sum, sign * coefficient, 0, 0);
        for (uint32_t k = 0; coefficient != 0 && around != 0 && k < sum.count; k++)
            try_divisor(arranging, place, &sum, coefficient, sum.parts[k].node, 1);
        expression_factors(expression, i < sum.count ? sum.parts[i].node : 0, &product);
        for (const Part *factor = product.parts; factor < product.parts + product.count; factor++)
            if (around != 0 || is_in_all(expression, &sum, *factor)) {
                try_divisor(arranging, place, &sum, 1, factor->node, factor->number);
                if (!i && coefficient != 1)
                    try_divisor(arranging, place, &sum, coefficient, factor->node, factor->number);
            }
    }
}

/* The root of a term without its coefficient; 0 unless it is a square. */
static NodeId root_of(Expression *expression, NodeId term) {
    Parts product;
    expression_factors(expression, term, &product);
    for (Part *factor = product.parts; factor < product.parts + product.count; factor++)
        if (!is_whole(factor->number /= 2))
            return 0;
    return parts_write_product(expression, &product);
}

/* Writes two squares and their double product as one square. */
static void try_square(Arranging *arranging, const Place *place, const Parts *sum, Part first,
                       Part second) {
    Expression *expression = arranging->expression;
    const uint32_t mark = expression->count;
    const NodeId a = root_of(expression, first.node), b = root_of(expression, second.node);
    const NodeId both =
        expression_collect(expression, expression_apply(expression, LINEAL_MUL, a, b));
    Parts rest = {is_constant(expression, second.node) ? 0 : sum->constant};
    double ratio = 0;
    for (const Part *term = sum->parts; both && term < sum->parts + sum->count; term++)
        if (term->node == both)
            ratio = term->number / (2 * first.number);
        else if (term->node != first.node && term->node != second.node)
            rest.parts[rest.count++] = *term;
    if (!(fabs(ratio * ratio * first.number / second.number - 1) < 1e-6)) {
        expression_truncate(expression, mark);
        return;
    }
    const NodeId bracket =
        expression_apply(expression, LINEAL_ADD, a, expression_times(expression, ratio, b));
    rest.parts[rest.count++] = (Part){expression_power(expression, bracket, 2), 0, first.number};
    offer(arranging, place, parts_write_sum(expression, &rest, 1), mark);
}

static void try_squares(Arranging *arranging, const Place *place) {
    Parts sum;
    expression_terms(arranging->expression, place->node, &sum);
    const Part constant = {expression_constant(arranging->expression, 1), 0, sum.constant};
    const uint32_t count = sum.count + (sum.constant != 0);
    for (uint32_t i = 0; count > 2 && i < sum.count; i++)
        for (uint32_t j = i + 1; j < count; j++)
            try_square(arranging, place, &sum, sum.parts[i],
                       j < sum.count ? sum.parts[j] : constant);
}

/* The sign of an odd or even function's operand can move out of it, as can a logarithm's exponent.
 */
static void try_function(Arranging *arranging, const Place *place) {
    Expression *expression = arranging->expression;
    const Node node = expression->nodes[place->node];
    Parts sum;
    expression_terms(expression, *node.operands, &sum);
    for (int inverts = 0; inverts <= (node.op == LINEAL_LOG); inverts++) {
        const uint32_t mark = expression->count;
        const NodeId operand = inverts ? expression_power(expression, *node.operands, -1)
                                       : parts_write_sum(expression, &sum, -1);
        const NodeId call = expression_apply(expression, node.op, operand, node.operands[1]);
        if (operator_has(node.op, OPERATOR_ODD | OPERATOR_EVEN))
            offer(arranging, place,
                  expression_times(expression,
                                   inverts || operator_has(node.op, OPERATOR_ODD) ? -1 : 1, call),
                  mark);
    }
}

/* All that is outside a condition can move into both of its branches. */
static void try_condition(Arranging *arranging, const Place *place, NodeId root) {
    Expression *expression = arranging->expression;
    const uint32_t mark = expression->count;
    Node node = expression->nodes[place->node];
    for (int side = 2; side < 4; side++)
        node.operands[side] = expression_simplify(
            expression, expression_replace(expression, root, place->node, node.operands[side]));
    offer(arranging, &(Place){root}, expression_make(expression, node), mark);
}

NodeId expression_arrange(Expression *expression, NodeId root, const double *row) {
    if (expression->full || expression_size(expression, &root, 1) > MOST_ARRANGED)
        return root;
    Arranging arranging = {expression, row, reading_of(expression, root, row).divisors, root,
                           UINT32_MAX};
    Place place = {root};
    offer(&arranging, &place, root, expression->count);
    for (uint32_t move = 0, before = UINT32_MAX; move < MOST_MOVES && arranging.cost < before;
         move++) {
        before = arranging.cost;
        root = arranging.best;
        for (uint32_t i = 0; i < expression_place(expression, root, PLACE_SUM, i, &place); i++) {
            try_sum(&arranging, &place);
            try_squares(&arranging, &place);
        }
        for (uint32_t i = 0; i < expression_place(expression, root, PLACE_FUNCTION, i, &place); i++)
            if (is_condition(expression->nodes[place.node].op))
                try_condition(&arranging, &place, root);
            else
                try_function(&arranging, &place);
    }
    return arranging.best;
}
