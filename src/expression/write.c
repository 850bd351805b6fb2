/* Writing an expression as operations, in the order that a person would: a coefficient, then a
 * numerator, then a denominator, and positive terms before negative ones. */
#include "expression/expression.h"

#include "base/number.h"

#define ABSENT UINT32_MAX

/* Whole powers up to this are products, which keep the sign of their base. */
enum { MOST_MULTIPLIED = 16 };

static uint32_t apply(ExpressionWriter *writer, unsigned op, uint32_t a, uint32_t b) {
    return writer->apply(writer, op, (uint32_t[]){a, b, 0, 0});
}

static uint32_t product(ExpressionWriter *writer, uint32_t a, uint32_t b) {
    return a == ABSENT ? b : b == ABSENT ? a : apply(writer, LINEAL_MUL, a, b);
}

static uint32_t power(ExpressionWriter *writer, uint32_t base, double exponent) {
    if (exponent == 1)
        return base;
    if (exponent == 0.5)
        return apply(writer, LINEAL_SQRT, base, 0);
    if (is_odd(exponent))
        return product(writer, power(writer, base, exponent - 1), base);
    if (is_whole(exponent) && exponent <= MOST_MULTIPLIED)
        return apply(writer, LINEAL_SQUARE, power(writer, base, exponent / 2), 0);
    return apply(writer, LINEAL_POW, base, writer->constant(writer, exponent));
}

static uint32_t write_sum(const Expression *expression, ItemId sum, ExpressionWriter *writer);
static uint32_t write_term(const Expression *expression, ItemId term, double coefficient,
                           ItemId left_out, ExpressionWriter *writer);

/* The exponential of b*log(a) is a^b. */
static uint32_t write_base(const Expression *expression, ItemId factor, ExpressionWriter *writer) {
    const Item *items = expression->items, *item = &items[factor];
    if (item->op == ITEM_FEATURE)
        return writer->feature(writer, item->feature);
    if (item->op == LINEAL_EXP && !items[item->child].next)
        EACH_CHILD (inner, expression, item->child)
            if (items[inner].op == LINEAL_LOG && items[inner].number == 1) {
                const uint32_t base = write_sum(expression, inner, writer);
                return apply(
                    writer, LINEAL_POW, base,
                    write_term(expression, item->child, items[item->child].number, inner, writer));
            }
    uint32_t operands[4] = {0}, count = 0;
    if (expression_arity(item->op) == 1)
        *operands = write_sum(expression, factor, writer);
    else
        EACH_CHILD (operand, expression, factor)
            operands[count++] = write_sum(expression, operand, writer);
    return item->op == LINEAL_COPY ? *operands : writer->apply(writer, item->op, operands);
}

/* Roots and squares of several factors are taken once. */
static bool share_power(double a, double b) {
    return fabs(a) == fabs(b) && fabs(a) != 1;
}

static bool is_first_with_power(const Expression *expression, ItemId term, ItemId factor) {
    const Item *items = expression->items;
    ItemId other = items[term].child;
    while (other != factor && !share_power(items[other].number, items[factor].number))
        other = items[other].next;
    return other == factor;
}

/* A factor and those that share its power. *below says whether it belongs in the denominator. */
static uint32_t write_power(const Expression *expression, ItemId first, bool *below,
                            ExpressionWriter *writer) {
    const Item *items = expression->items;
    uint32_t bases[2] = {ABSENT, ABSENT};
    for (ItemId factor = first; factor; factor = items[factor].next)
        if (factor == first || share_power(items[factor].number, items[first].number)) {
            uint32_t *side = &bases[items[factor].number < 0];
            *side = product(writer, *side, write_base(expression, factor, writer));
        }
    *below = bases[0] == ABSENT;
    const uint32_t base = *below || bases[1] == ABSENT
                              ? bases[*below]
                              : apply(writer, LINEAL_DIV, bases[0], bases[1]);
    return power(writer, base, fabs(items[first].number));
}

/* A coefficient such as 1/3 or 1/(4 pi), whose digits never end, becomes a divisor. */
static uint32_t write_term(const Expression *expression, ItemId term, double coefficient,
                           ItemId left_out, ExpressionWriter *writer) {
    bool has_numerator = false;
    EACH_CHILD (factor, expression, term)
        has_numerator |= factor != left_out && expression->items[factor].number > 0;
    uint32_t numerator = ABSENT, denominator = ABSENT, later = ABSENT, factors_above = 0;
    Fraction fraction;
    if (expression->items[term].child && number_as_fraction(coefficient, &fraction) &&
        fabs(fraction.above) == 1 && fraction.pi_power <= 0) {
        denominator = writer->constant(writer, 1 / fabs(coefficient));
        coefficient = fraction.above;
    }
    if (coefficient != 1 || !has_numerator)
        numerator = writer->constant(writer, coefficient);
    EACH_CHILD (factor, expression, term) {
        if (factor == left_out || !is_first_with_power(expression, term, factor))
            continue;
        bool below;
        const uint32_t value = write_power(expression, factor, &below, writer);
        uint32_t *side = below                                      ? &denominator
                         : writer->divides_early && factors_above++ ? &later
                                                                    : &numerator;
        *side = product(writer, *side, value);
    }
    return product(writer,
                   denominator == ABSENT ? numerator
                                         : apply(writer, LINEAL_DIV, numerator, denominator),
                   later);
}

/* What goes first: a positive term, else a positive constant, else any term. */
static int rank_of(const Item *term) {
    return 2 * (term->number > 0) + (term->child != 0);
}

static uint32_t write_sum(const Expression *expression, ItemId sum, ExpressionWriter *writer) {
    const Item *items = expression->items;
    ItemId first = items[sum].child;
    EACH_CHILD (term, expression, sum)
        first = rank_of(&items[term]) > rank_of(&items[first]) ? term : first;
    if (!first)
        return writer->constant(writer, 0);
    uint32_t value = write_term(expression, first, items[first].number, 0, writer);
    for (int constants = 0; constants < 2; constants++)
        EACH_CHILD (term, expression, sum)
            if (term != first && (items[term].child == 0) == constants)
                value = apply(writer, items[term].number < 0 ? LINEAL_SUB : LINEAL_ADD, value,
                              write_term(expression, term, fabs(items[term].number), 0, writer));
    return value;
}

uint32_t expression_write(const Expression *expression, ItemId id, ExpressionWriter *writer) {
    assert(!expression->full);
    const Item *item = &expression->items[id];
    return item->op == ITEM_TERM ? write_term(expression, id, item->number, 0, writer)
                                 : write_sum(expression, id, writer);
}

typedef struct {
    ExpressionWriter writer;
    uint32_t count;
} Counter;

static uint32_t count_no_constant(ExpressionWriter *writer, double value) {
    (void)writer, (void)value;
    return 0;
}

static uint32_t count_no_feature(ExpressionWriter *writer, uint32_t feature) {
    (void)writer, (void)feature;
    return 0;
}

static uint32_t count_operation(ExpressionWriter *writer, unsigned op, const uint32_t *operands) {
    (void)op, (void)operands;
    ((Counter *)writer)->count++;
    return 0;
}

uint32_t expression_operations(const Expression *expression, ItemId id) {
    Counter counter = {{count_no_constant, count_no_feature, count_operation}};
    expression_write(expression, id, &counter.writer);
    return counter.count;
}
