/* An expression as algebra sees it: a sum of terms, each a coefficient times powers of factors,
 * where a factor is a leaf, a sum in brackets, or a function of further sums.
 *
 * Algebra ignores the guards: a/b becomes a times b^-1. Whoever keeps a result checks it on rows.
 */
#pragma once

#include "expression/expression.h"

/* A term and its coefficient, or a factor and its exponent as expression_power takes it. */
typedef struct {
    NodeId node;
    float rank; /* by which parts are ordered */
    double number;
} Part;

/* With more, the graph counts as full. */
enum { MOST_PARTS = 96 };

/* `constant` plus the terms, or times the factors. Like parts are collected. */
typedef struct {
    double constant;
    uint32_t count;
    Part parts[MOST_PARTS];
} Parts;

/* ---- Parts (parts.c) ---- */

void parts_collect(Expression *expression, Parts *parts, Part part, bool is_product);
void parts_remove(Parts *parts, uint32_t index);

/* In the order that a person would: a coefficient, a numerator and then a denominator, and positive
 * terms before negative ones. */
NodeId parts_write_product(Expression *expression, const Parts *product);
NodeId parts_write_sum(Expression *expression, const Parts *sum, double divisor);

/* Whether it is known never to be negative. */
bool expression_keeps_sign(const Expression *expression, NodeId id);

/* ---- Simplifying (simplify.c) ---- */

/* Take a node apart, and leave its factors' insides as they are. */
void expression_terms(Expression *expression, NodeId id, Parts *sum);
void expression_factors(Expression *expression, NodeId id, Parts *product);

/* The normal form: like terms and factors collected throughout, and no constant factor inside a
 * bracket or a function that could stand outside it. */
NodeId expression_simplify(Expression *expression, NodeId id);

/* The same for its outermost sum, with what is inside its factors left as it is. */
NodeId expression_simplify_outside(Expression *expression, NodeId id);

/* The same with all brackets and functions left as they are. */
NodeId expression_collect(Expression *expression, NodeId id);

/* Multiplies out a bracket of a term, if it has one. */
NodeId expression_expand(Expression *expression, NodeId term);

/* ---- Places (places.c) ---- */

/* One occurrence of a node, by the way to it from the root. */
enum { MOST_PLACE_DEPTH = 62 };
typedef struct {
    NodeId node;
    double sign;    /* with which it adds to the root; 0 if it is inside a factor */
    uint32_t depth; /* of the way */
    NodeId parents[MOST_PLACE_DEPTH];
    uint8_t turns[MOST_PLACE_DEPTH];
} Place;

/* A whole sum is the root, a bracket or a function's operand, even if it has one term. A run is two
 * or more terms of a sum, from its first on. A constant is a term too. */
typedef enum { PLACE_SUM, PLACE_RUN, PLACE_TERM, PLACE_CONSTANT, PLACE_FUNCTION } PlaceKind;

/* Finds place number `index` of a kind, and returns how many there are. */
uint32_t expression_place(const Expression *expression, NodeId root, PlaceKind kind, uint32_t index,
                          Place *place);

/* The root with another node in that place. */
NodeId place_fill(Expression *expression, const Place *place, NodeId node);

/* ---- Arranging (arrange.c) ---- */

/* Moves factors into and out of brackets wherever that shortens a simplified formula. A sum whose
 * sign is free is made positive on `row`. */
NodeId expression_arrange(Expression *expression, NodeId root, const double *row);
