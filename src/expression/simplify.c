/* Algebra on expressions, which keeps them in one normal form: terms and factors in order, like
 * ones collected, and no constant factor inside a bracket that could stand outside it. */
#include "expression/expression.h"

#include "exec/scalar/math.h"
#include "exec/scalar/scalar.h"

/* A constant in an exponential becomes a factor, unless that would near the limits of float32. */
static const double most_exponent_moved = 50;

/* A phase this near to a multiple of a right angle is that multiple. */
static const double phase_tolerance = 1e-6;

static ItemId new_sum(Expression *expression) {
    return expression_add(expression, (Item){1, .op = LINEAL_COPY});
}

/* 0 unless the sum has exactly one. */
static ItemId only_child(const Expression *expression, ItemId parent) {
    const ItemId child = expression->items[parent].child;
    return expression->items[child].next ? 0 : child;
}

/* The term's one factor, if that is this function to the power of 1. */
static ItemId only_call(const Expression *expression, ItemId term, unsigned op) {
    const ItemId factor = only_child(expression, term);
    const Item *item = &expression->items[factor];
    return factor && item->op == op && item->number == 1 ? factor : 0;
}

static ItemId constant_term(const Expression *expression, ItemId sum) {
    EACH_CHILD (term, expression, sum)
        if (!expression->items[term].child)
            return term;
    return 0;
}

/* Constants come last, so a sum that starts with one is one. So is an empty sum. */
static bool is_constant(const Expression *expression, ItemId sum) {
    return !expression->items[expression->items[sum].child].child;
}

/* The coefficient of a sum's first term. */
static double lead_of(const Expression *expression, ItemId sum) {
    const ItemId first = expression->items[sum].child;
    return first ? expression->items[first].number : 0;
}

static ItemId pop(Expression *expression, ItemId parent) {
    const ItemId child = expression->items[parent].child;
    expression->items[parent].child = expression->items[child].next;
    return child;
}

/* Exponents add unless that would change where a sign is kept. */
static bool can_merge(const Expression *expression, ItemId a, ItemId b) {
    const double left = expression->items[a].number, right = expression->items[b].number;
    return expression->items[a].op == ITEM_TERM || expression_keeps_sign(expression, a) ||
           (is_odd(left) != is_odd(right)) == is_odd(left + right);
}

/* Puts a term or a factor in its place, or adds its number to a like one's. */
static void collect(Expression *expression, ItemId parent, ItemId id) {
    Item *items = expression->items;
    if (expression->full || items[id].number == 0)
        return;
    ItemId *link = &items[parent].child;
    int order = 1;
    while (*link && (order = expression_compare(expression, id, *link)) > 0)
        link = &items[*link].next;
    if (*link && !order && can_merge(expression, id, *link)) {
        if ((items[*link].number += items[id].number) == 0)
            *link = items[*link].next;
        return;
    }
    items[id].next = *link;
    *link = id;
}

static void take_term(Expression *expression, ItemId sum, ItemId term) {
    const ItemId bracket = only_call(expression, term, LINEAL_COPY);
    if (!bracket) {
        collect(expression, sum, term);
        return;
    }
    sum_times(expression, bracket, expression->items[term].number);
    for (ItemId inner; (inner = pop(expression, bracket));)
        collect(expression, sum, inner);
}

ItemId sum_of_term(Expression *expression, ItemId term) {
    const ItemId sum = new_sum(expression);
    take_term(expression, sum, term);
    return sum;
}

ItemId sum_of_constant(Expression *expression, double value) {
    return sum_of_term(expression, expression_add(expression, (Item){value, .op = ITEM_TERM}));
}

static ItemId sum_of_factor(Expression *expression, double coefficient, ItemId factor) {
    const ItemId term = expression_add(expression, (Item){coefficient, .op = ITEM_TERM});
    expression_append(expression, term, factor);
    return sum_of_term(expression, term);
}

ItemId sum_of_feature(Expression *expression, uint32_t feature) {
    return sum_of_factor(expression, 1,
                         expression_add(expression, (Item){1, feature, .op = ITEM_FEATURE}));
}

ItemId sum_times(Expression *expression, ItemId sum, double factor) {
    if (factor == 0)
        expression->items[sum].child = 0;
    EACH_CHILD (term, expression, sum)
        expression->items[term].number *= factor;
    return sum;
}

/* Divides, so that a number over itself is exactly 1. Returns the divisor. */
static double divide_out(Expression *expression, ItemId sum, double divisor) {
    EACH_CHILD (term, expression, sum)
        expression->items[term].number /= divisor;
    return divisor;
}

static ItemId add(Expression *expression, ItemId a, ItemId b) {
    for (ItemId term; (term = pop(expression, b));)
        take_term(expression, a, term);
    return a;
}

/* Exponentials join into one, to the power of 1. */
void term_take_factor(Expression *expression, ItemId term, ItemId factor) {
    Item *items = expression->items;
    if (items[factor].op == LINEAL_EXP) {
        sum_times(expression, factor, items[factor].number);
        items[factor].number = 1;
        EACH_CHILD (other, expression, term)
            if (items[other].op == LINEAL_EXP && items[other].number == 1) {
                expression_unlink(expression, term, other);
                add(expression, factor, other);
                break;
            }
        if (!items[factor].child)
            return;
    }
    collect(expression, term, factor);
}

/* The sum as one term, with a bracket if it has several. */
static ItemId as_term(Expression *expression, ItemId sum) {
    if (only_child(expression, sum))
        return pop(expression, sum);
    const double lead = lead_of(expression, sum);
    const ItemId term = expression_add(expression, (Item){lead, .op = ITEM_TERM});
    if (lead != 0) {
        divide_out(expression, sum, lead);
        expression_append(expression, term, sum);
    }
    return term;
}

void term_multiply(Expression *expression, ItemId term, ItemId sum) {
    const ItemId other = as_term(expression, sum);
    expression->items[term].number *= expression->items[other].number;
    for (ItemId factor; (factor = pop(expression, other));)
        term_take_factor(expression, term, factor);
}

ItemId sum_power(Expression *expression, ItemId sum, double exponent) {
    Item *items = expression->items;
    if (exponent == 0 || !items[sum].child)
        return sum_of_constant(expression, exponent <= 0);
    const ItemId base = as_term(expression, sum);
    const double magnitude = precise_pow(fabs(items[base].number), exponent);
    const ItemId term = expression_add(
        expression, (Item){is_odd(exponent) ? copysign(magnitude, items[base].number) : magnitude,
                           .op = ITEM_TERM});
    for (ItemId factor; (factor = pop(expression, base));) {
        const double old = items[factor].number;
        if (!expression_keeps_sign(expression, factor) &&
            (is_odd(old) && is_odd(exponent)) != is_odd(old * exponent)) {
            const ItemId magnitude_of = sum_of_factor(expression, 1, factor);
            items[factor].number = 1;
            items[magnitude_of].op = LINEAL_ABS;
            factor = magnitude_of;
        }
        items[factor].number = old * exponent;
        term_take_factor(expression, term, factor);
    }
    return sum_of_term(expression, term);
}

static ItemId multiply(Expression *expression, ItemId a, ItemId b) {
    const ItemId term = as_term(expression, a);
    term_multiply(expression, term, b);
    return sum_of_term(expression, term);
}

static ItemId call(Expression *expression, double coefficient, unsigned op, ItemId sum) {
    expression->items[sum].op = op;
    return sum_of_factor(expression, coefficient, sum);
}

static ItemId exponential(Expression *expression, ItemId sum) {
    Item *items = expression->items;
    ItemId result = sum_of_constant(expression, 1), rest = new_sum(expression);
    for (ItemId term; (term = pop(expression, sum));) {
        const ItemId logarithm = only_call(expression, term, LINEAL_LOG);
        if (logarithm) {
            items[logarithm].op = LINEAL_COPY;
            const ItemId base = sum_apply(expression, LINEAL_ABS, logarithm, 0);
            result = multiply(expression, result, sum_power(expression, base, items[term].number));
        } else if (!items[term].child && fabs(items[term].number) < most_exponent_moved) {
            sum_times(expression, result, precise_exp(items[term].number));
        } else {
            collect(expression, rest, term);
        }
    }
    return items[rest].child ? multiply(expression, result, call(expression, 1, LINEAL_EXP, rest))
                             : result;
}

/* A lone term gives up its coefficient and its first exponent. */
static ItemId logarithm(Expression *expression, ItemId sum) {
    Item *items = expression->items;
    const ItemId term = only_child(expression, sum);
    if (!term)
        return call(expression, 1, LINEAL_LOG, sum);
    const ItemId offset = sum_of_constant(expression, precise_log(fabs(items[term].number)));
    const ItemId inverse = only_call(expression, term, LINEAL_EXP);
    if (inverse) {
        items[inverse].op = LINEAL_COPY;
        return add(expression, offset, inverse);
    }
    items[term].number = 1;
    const double exponent = divide_out(expression, term, lead_of(expression, term));
    return add(expression, offset,
               call(expression, exponent, LINEAL_LOG, sum_of_term(expression, term)));
}

/* With a positive first term, and a phase within an eighth of a turn. */
static ItemId sinusoid(Expression *expression, unsigned op, ItemId sum) {
    const double sign = divide_out(expression, sum, copysign(1, lead_of(expression, sum)));
    const ItemId phase = constant_term(expression, sum);
    double quarters = op == LINEAL_COS;
    if (phase) {
        double *angle = &expression->items[phase].number;
        const double whole = rint(*angle / M_PI_2);
        quarters += whole;
        if (fabs(*angle -= whole * M_PI_2) < phase_tolerance)
            expression_unlink(expression, sum, phase);
    }
    quarters -= 4 * floor(quarters / 4);
    return call(expression, (op == LINEAL_SIN ? sign : 1) * (quarters < 2 ? 1 : -1),
                is_odd(quarters) ? LINEAL_COS : LINEAL_SIN, sum);
}

static ItemId call_with(Expression *expression, double coefficient, unsigned op,
                        const ItemId *operands) {
    const ItemId factor = expression_add(expression, (Item){1, .op = op});
    const int arity = expression_arity(op);
    assert(arity <= 4);
    for (int i = 0; i < arity; i++)
        expression_append(expression, factor, operands[i]);
    return sum_of_factor(expression, coefficient, factor);
}

/* Both sides of a comparison give up the first one's coefficient, and a constant goes second. */
static ItemId comparison(Expression *expression, unsigned op, const ItemId *operands) {
    const bool swap = is_constant(expression, operands[0]) && !is_condition(op);
    const ItemId a = operands[swap], b = operands[!swap];
    const double lead = is_constant(expression, a) ? 1 : lead_of(expression, a);
    divide_out(expression, a, lead);
    divide_out(expression, b, lead);
    if (is_condition(op))
        return call_with(expression, 1,
                         (op == LINEAL_IF_LESS) == (lead > 0) ? LINEAL_IF_LESS : LINEAL_IF_GREATER,
                         operands);
    if (!expression_compare(expression, a, b))
        return sum_times(expression, a, lead);
    return call_with(expression, lead, (op == LINEAL_MIN) == (lead > 0) ? LINEAL_MIN : LINEAL_MAX,
                     (ItemId[]){a, b, 0, 0});
}

static ItemId arithmetic(Expression *expression, unsigned op, ItemId a, ItemId b) {
    switch (op) {
    case LINEAL_ADD:
        return add(expression, a, b);
    case LINEAL_SUB:
        return add(expression, a, sum_times(expression, b, -1));
    case LINEAL_MUL:
        return multiply(expression, a, b);
    case LINEAL_DIV:
        return expression->items[b].child ? multiply(expression, a, sum_power(expression, b, -1))
                                          : sum_of_constant(expression, 1);
    case LINEAL_POW:
        if (!is_constant(expression, b))
            return exponential(expression,
                               multiply(expression, b, sum_apply(expression, LINEAL_LOG, a, 0)));
        const double exponent = lead_of(expression, b);
        return sum_power(expression, is_odd(exponent) ? sum_apply(expression, LINEAL_ABS, a, 0) : a,
                         exponent);
    case LINEAL_COPY:
    case LINEAL_NEG:
        return sum_times(expression, a, op == LINEAL_NEG ? -1 : 1);
    case LINEAL_SQUARE:
    case LINEAL_SQRT:
        return sum_power(expression, a, op == LINEAL_SQUARE ? 2 : 0.5);
    default:
        return 0;
    }
}

ItemId sum_call(Expression *expression, unsigned op, const ItemId *operands) {
    const int arity = expression_arity(op);
    const ItemId a = operands[0], b = arity > 1 ? operands[1] : 0;
    const ItemId result = expression->full ? 0 : arithmetic(expression, op, a, b);
    if (result || expression->full)
        return result;
    const double lead = lead_of(expression, a);
    if (is_own(op))
        return arity == 1 ? call(expression, 1, op, a) : call_with(expression, 1, op, operands);
    if (is_constant(expression, a) && is_constant(expression, b)) {
        const float value = scalar_operate(NULL, op, (float)lead, (float)lead_of(expression, b));
        return is_condition(op) ? operands[value != 0 ? 2 : 3] : sum_of_constant(expression, value);
    }
    if (operator_has(op, OPERATOR_COMPARES))
        return comparison(expression, op, operands);
    switch (op) {
    case LINEAL_EXP:
        return exponential(expression, a);
    case LINEAL_LOG:
        return logarithm(expression, a);
    case LINEAL_SIN:
    case LINEAL_COS:
        return sinusoid(expression, op, a);
    case LINEAL_TANH:
    case LINEAL_ASIN:
        return call(expression, divide_out(expression, a, copysign(1, lead)), op, a);
    case LINEAL_ABS:
        divide_out(expression, a, lead);
        return expression_keeps_sign(expression, a) ? sum_times(expression, a, fabs(lead))
                                                    : call(expression, fabs(lead), op, a);
    case LINEAL_AQ:
        if (is_constant(expression, b))
            return sum_times(expression, a,
                             1 / sqrt(1 + lead_of(expression, b) * lead_of(expression, b)));
        return call_with(expression, lead == 0 ? 0 : divide_out(expression, a, lead), op, operands);
    default:
        return arity == 1 ? call(expression, 1, op, a) : call_with(expression, 1, op, operands);
    }
}

ItemId sum_apply(Expression *expression, unsigned op, ItemId a, ItemId b) {
    assert(!is_condition(op));
    return sum_call(expression, op, (ItemId[]){a, b, 0, 0});
}

static ItemId rebuild_sum(Expression *to, const Expression *from, ItemId sum);

static void rebuild_factor(Expression *to, ItemId term, const Expression *from, ItemId factor) {
    const Item *item = &from->items[factor];
    if (item->op == ITEM_FEATURE) {
        collect(to, term, expression_add(to, (Item){item->number, item->feature, .op = item->op}));
        return;
    }
    ItemId operands[4] = {0}, count = 0;
    if (expression_arity(item->op) == 1)
        *operands = rebuild_sum(to, from, factor);
    else
        EACH_CHILD (operand, from, factor)
            operands[count++] = rebuild_sum(to, from, operand);
    const ItemId base = sum_call(to, item->op, operands);
    term_multiply(to, term, item->number == 1 ? base : sum_power(to, base, item->number));
}

static ItemId rebuild_sum(Expression *to, const Expression *from, ItemId sum) {
    const ItemId result = new_sum(to);
    EACH_CHILD (old, from, sum) {
        const ItemId term = expression_add(to, (Item){from->items[old].number, .op = ITEM_TERM});
        EACH_CHILD (factor, from, old)
            if (from->items[factor].number != 0)
                rebuild_factor(to, term, from, factor);
        take_term(to, result, term);
    }
    return result;
}

void expression_simplify(Expression *to, const Expression *from) {
    expression_open(to, from->not_negative);
    to->full = from->full;
    to->root = rebuild_sum(to, from, from->root);
}
