/* A formula as algebra sees it: a sum of terms, each a coefficient times powers of factors, where a
 * factor is a feature or a function of further sums.
 *
 * A power keeps the sign of its base only if its exponent is an odd whole number. Otherwise it is
 * that of the base's magnitude, as with the operators sqrt and pow. */
#pragma once

#include "base/common.h"
#include "operators/table.h"
#include <math.h>

enum { ITEM_TERM = OPERATOR_COUNT, ITEM_FEATURE };

typedef uint16_t ItemId; /* 0 is none */

/* The children of a term are its factors, and those of a function of one operand are the terms of
 * that operand. A sum is the function LINEAL_COPY. A function of more operands has a sum for each;
 * a condition has four, for a < b ? c : d. */
typedef struct {
    double number; /* a term's coefficient, or a factor's exponent */
    uint32_t feature;
    ItemId child, next;
    uint8_t op;
    bool free; /* a fit may change the number */
} Item;

enum { MOST_ITEMS = 1024 };

typedef struct {
    const bool *not_negative; /* by feature */
    ItemId root, count;       /* the root is a sum */
    bool full;                /* it ran out of items, and has meant nothing since */
    Item items[MOST_ITEMS];
} Expression;

#define EACH_CHILD(id, expression, parent)                                                         \
    for (ItemId id = (expression)->items[parent].child; id; id = (expression)->items[id].next)

static inline int expression_arity(unsigned op) {
    return is_condition(op) ? 4 : operator_table[op].operands;
}

static inline bool is_whole(double number) {
    return number == rint(number);
}

static inline bool is_odd(double number) {
    return is_whole(number) && !is_whole(number / 2);
}

/* ---- Items (expression.c) ---- */

void expression_open(Expression *expression, const bool *not_negative);
ItemId expression_add(Expression *expression, Item item);
void expression_append(Expression *expression, ItemId parent, ItemId child);
void expression_unlink(Expression *expression, ItemId parent, ItemId child);
uint32_t expression_children(const Expression *expression, ItemId parent);

/* Copies an item with all below it. `from` may be `to`. */
ItemId expression_clone(Expression *to, const Expression *from, ItemId id);

/* Leaves out unused items, and numbers the rest in preorder from the root, which is 1. */
void expression_copy(Expression *to, const Expression *from);

/* An order over two terms or two factors that ignores their own numbers. 0 means that they are like
 * terms, or powers of one base. */
int expression_compare(const Expression *expression, ItemId a, ItemId b);

/* Whether the base of a factor is known never to be negative. */
bool expression_keeps_sign(const Expression *expression, ItemId factor);

/* ---- Algebra (simplify.c). These use up their arguments, and each sum that they return has its
 * constants folded and its like terms and factors collected. ---- */

ItemId sum_of_constant(Expression *expression, double value);
ItemId sum_of_feature(Expression *expression, uint32_t feature);
ItemId sum_of_term(Expression *expression, ItemId term);
ItemId sum_times(Expression *expression, ItemId sum, double factor);
ItemId sum_power(Expression *expression, ItemId sum, double exponent);

/* `b` is ignored by an operator of one operand. */
ItemId sum_apply(Expression *expression, unsigned op, ItemId a, ItemId b);

/* Any operator, with as many sums as expression_arity says. */
ItemId sum_call(Expression *expression, unsigned op, const ItemId *operands);

/* Multiplies a term by a sum or by one factor, in place. */
void term_multiply(Expression *expression, ItemId term, ItemId sum);
void term_take_factor(Expression *expression, ItemId term, ItemId factor);

/* Builds `from` again by the functions above, with nothing free. */
void expression_simplify(Expression *to, const Expression *from);

/* ---- Writing it as operations (write.c) ---- */

/* Each function returns the writer's own name for the value. */
typedef struct ExpressionWriter ExpressionWriter;
struct ExpressionWriter {
    uint32_t (*constant)(ExpressionWriter *writer, double value);
    uint32_t (*feature)(ExpressionWriter *writer, uint32_t feature);
    uint32_t (*apply)(ExpressionWriter *writer, unsigned op, const uint32_t *operands);
    bool divides_early; /* after the first factor, for a numerator that would pass float32 */
};

/* Takes a sum or a term. */
uint32_t expression_write(const Expression *expression, ItemId id, ExpressionWriter *writer);

/* The operations that writing a sum or a term takes. */
uint32_t expression_operations(const Expression *expression, ItemId id);

/* Moves factors into and out of brackets wherever that shortens it (arrange.c). */
void expression_arrange(Expression *expression);

/* ---- Reading it (parse.c) ---- */

/* Reads the first `length` bytes of `text` as a formula in the names of `count` features, as the
 * text export writes one. Feature f of the expression is the named
 * column less offsets[f]. */
typedef struct {
    char *const *names;
    const double *offsets;
    size_t count;
    const Extensions *own;
} Vocabulary;
lineal_status expression_parse(Expression *expression, const char *text, size_t length,
                               const Vocabulary *vocabulary, lineal_error *error);
