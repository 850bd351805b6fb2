/* Choosing among the ways to bracket an expression. A factor can move between a sum and the term
 * that holds it, so each such move is tried, and kept if the result is shorter. */
#include "expression/expression.h"

#include "base/number.h"
#include "exec/scalar/math.h"

/* Each try copies the whole expression, and nobody reads a larger one as a law. */
enum { MOST_ARRANGED = 128, MOST_MOVES = 16 };

/* One more operation is worth it if it makes a number round or clears a fraction. The rest only
 * break ties. */
enum { OPERATION_COST = 16, LONG_NUMBER_COST = 22, RECIPROCAL_COST = 17 };
enum {
    BRACKET_COST = 5,
    NUMBER_COST = 3,
    INNER_DIVISOR_COST = 3,
    FEATURE_COST = 2,
    MINUS_COST = 1
};

static bool has_few_digits(double number) {
    double digits = fabs(number);
    while (digits >= 1e3 && digits < INFINITY)
        digits /= 10;
    while (digits < 1e2 && digits > 0)
        digits *= 10;
    return fabs(digits - rint(digits)) <= 4e-6 * digits;
}

static uint32_t cost_of_number(double number) {
    Fraction fraction;
    if ((is_whole(4 * number) && fabs(number) <= 12) || number_as_fraction(number, &fraction))
        return 0;
    return has_few_digits(number) ? NUMBER_COST : LONG_NUMBER_COST;
}

static bool is_reciprocal(const Expression *expression, ItemId term) {
    EACH_CHILD (factor, expression, term)
        if (expression->items[factor].number > 0)
            return false;
    return expression->items[term].child;
}

static bool is_all_negative(const Expression *expression, ItemId sum) {
    EACH_CHILD (term, expression, sum)
        if (expression->items[term].number > 0)
            return false;
    return true;
}

/* `depth` counts the terms above the item. */
static uint32_t blemishes(const Expression *expression, ItemId id, uint32_t depth) {
    const Item *item = &expression->items[id];
    uint32_t cost = cost_of_number(item->number) + (item->op == ITEM_FEATURE ? FEATURE_COST : 0);
    if (item->number < 0)
        cost += item->op != ITEM_TERM ? (depth > 1 ? INNER_DIVISOR_COST : 0)
                : depth               ? MINUS_COST
                                      : 4 * MINUS_COST;
    const bool bracket = depth && item->op == LINEAL_COPY;
    if (depth && item->op != ITEM_TERM && item->child && is_all_negative(expression, id))
        cost += 4 * MINUS_COST;
    EACH_CHILD (child, expression, id)
        cost +=
            blemishes(expression, child, depth + (item->op == ITEM_TERM)) +
            (bracket && item->number < 0 && is_reciprocal(expression, child) ? RECIPROCAL_COST : 0);
    return cost + (bracket ? BRACKET_COST : 0);
}

static uint32_t cost_of(const Expression *expression) {
    return expression->full ? UINT32_MAX
                            : OPERATION_COST * expression_operations(expression, expression->root) +
                                  blemishes(expression, expression->root, 0);
}

/* The exponent that a term has of this factor's base. */
static double exponent_in(const Expression *expression, ItemId term, ItemId factor) {
    EACH_CHILD (own, expression, term)
        if (!expression_compare(expression, own, factor))
            return expression->items[own].number;
    return 0;
}

/* Divides each term of a sum by `divisor`, a term that is used up, and gives that to the sum's
 * holder. Factors are moved one by one, so a bracket among them stays whole. */
static void move_out(Expression *expression, ItemId holder, ItemId sum, ItemId divisor) {
    Item *items = expression->items;
    const double exponent = items[sum].number, coefficient = items[divisor].number;
    EACH_CHILD (term, expression, sum)
        items[term].number /= coefficient;
    term_multiply(expression, holder,
                  sum_power(expression, sum_of_constant(expression, coefficient), exponent));
    if (fabs(fabs(items[holder].number) - 1) < 1e-12)
        items[holder].number = rint(items[holder].number);
    EACH_CHILD (factor, expression, divisor) {
        const double own = items[factor].number;
        if (!expression_keeps_sign(expression, factor) && !(is_whole(own) && is_whole(exponent)))
            continue;
        EACH_CHILD (term, expression, sum) {
            items[factor].number = -own;
            term_take_factor(expression, term, expression_clone(expression, expression, factor));
        }
        items[factor].number = own * exponent;
        term_take_factor(expression, holder, expression_clone(expression, expression, factor));
    }
}

typedef struct {
    Expression *best;
    uint32_t cost;
    const Expression *start;
} Arranging;

static void offer(Arranging *arranging, const Expression *trial) {
    const uint32_t cost = cost_of(trial);
    if (cost < arranging->cost) {
        arranging->cost = cost;
        expression_copy(arranging->best, trial);
    }
}

/* With `holder` 0, the terms of `sum` first go into a bracket of their own. `factors` may be one
 * factor of `term`, or `term` for all of them, or 0. */
static void try_move(Arranging *arranging, ItemId holder, ItemId sum, double coefficient,
                     ItemId factors) {
    Expression trial;
    expression_copy(&trial, arranging->start);
    Item *items = trial.items;
    const ItemId divisor = expression_add(&trial, (Item){coefficient, .op = ITEM_TERM});
    if (factors && items[factors].op != ITEM_TERM)
        expression_append(&trial, divisor, expression_clone(&trial, &trial, factors));
    else if (factors)
        items[divisor].child = items[expression_clone(&trial, &trial, factors)].child;
    if (!holder) {
        const ItemId bracket =
            expression_add(&trial, (Item){1, .child = items[sum].child, .op = LINEAL_COPY});
        holder = expression_add(&trial, (Item){1, .child = bracket, .op = ITEM_TERM});
        items[sum].child = holder;
        sum = bracket;
    }
    move_out(&trial, holder, sum, divisor);
    offer(arranging, &trial);
}

static bool is_in_all(const Expression *expression, ItemId sum, ItemId factor) {
    EACH_CHILD (term, expression, sum)
        if (exponent_in(expression, term, factor) != expression->items[factor].number)
            return false;
    return true;
}

/* A sum that has no bracket gets one only for what all of its terms share, so a polynomial stays
 * as it is. */
static void try_moves(Arranging *arranging, ItemId holder, ItemId sum) {
    const Expression *start = arranging->start;
    const Item *items = start->items;
    const double sign_kept = !holder || is_whole(items[sum].number) ? -1 : 1;
    if (holder)
        try_move(arranging, holder, sum,
                 precise_pow(fabs(items[holder].number), -1 / items[sum].number), 0);
    EACH_CHILD (term, start, sum) {
        const double coefficient = fabs(items[term].number);
        try_move(arranging, holder, sum, coefficient, 0);
        try_move(arranging, holder, sum, sign_kept * coefficient, 0);
        EACH_CHILD (other, start, sum)
            if (holder && items[other].child)
                try_move(arranging, holder, sum, coefficient, other);
        EACH_CHILD (factor, start, term)
            if (holder || is_in_all(start, sum, factor))
                try_move(arranging, holder, sum, 1, factor);
    }
}

/* The sign of a sine's operand, or of a logarithm's exponents, can move to the term that holds it.
 */
static void try_other_sign(Arranging *arranging, ItemId holder, ItemId factor) {
    Expression trial;
    expression_copy(&trial, arranging->start);
    const Item *item = &trial.items[factor];
    const bool odd = item->op == LINEAL_SIN || item->op == LINEAL_TANH || item->op == LINEAL_ASIN;
    const bool inverts = item->op == LINEAL_LOG && expression_children(&trial, factor) == 1 &&
                         trial.items[item->child].number == 1;
    if (!odd && !inverts)
        return;
    sum_times(&trial, odd ? factor : item->child, -1);
    trial.items[holder].number *= is_odd(item->number) ? -1 : 1;
    offer(arranging, &trial);
}

static void try_all(Arranging *arranging, ItemId parent, ItemId id) {
    const Expression *start = arranging->start;
    const Item *item = &start->items[id];
    const bool bracket = item->op == LINEAL_COPY && parent && start->items[parent].op == ITEM_TERM;
    if (expression_arity(item->op) == 1 && expression_children(start, id) > 1)
        try_moves(arranging, bracket ? parent : 0, id);
    if (parent && item->op != ITEM_TERM && item->child)
        try_other_sign(arranging, parent, id);
    EACH_CHILD (child, start, id)
        try_all(arranging, id, child);
}

void expression_arrange(Expression *expression) {
    Expression start;
    Arranging arranging = {expression, cost_of(expression), &start};
    for (uint32_t move = 0, before = UINT32_MAX; move < MOST_MOVES && arranging.cost < before;
         move++) {
        before = arranging.cost;
        expression_copy(&start, expression);
        if (start.count <= MOST_ARRANGED)
            try_all(&arranging, 0, start.root);
    }
}
