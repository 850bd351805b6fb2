/* Interval arithmetic: bounds on what an expression computes, from bounds on its features. */
#pragma once

#include "expression/expression.h"

typedef struct {
    double least, most;
} Interval;

#define EVERY_NUMBER ((Interval){-INFINITY, INFINITY})

/* From the bounds of its operands, which `values` has by node. EVERY_NUMBER where it can say no
 * more, as for a divisor that may be 0. */
Interval interval_of_node(const Node *node, const Interval *values, const Interval *features);

/* Whether the guard of a division, logarithm, power or arcsine can matter. Magnitudes up to `zero`
 * count as 0. */
bool needs_guard(const Node *node, const Interval *values, double zero);

/* Where an expression is to be used. It is regular there if it needs no guard, and no value passes
 * `largest`, which is FLT_MAX for one that is to run as a program. */
typedef struct {
    const Node *nodes;
    NodeList order;
    Interval *features; /* some are changed, and put back */
    Interval *values;   /* scratch, by node */
    double largest;
} Domain;

/* By one pass, which leaves each node's bounds in `values`. */
bool domain_is_plainly_regular(const Domain *domain);

/* By halving the features' ranges, since intervals overstate what one does that appears twice. */
bool domain_is_regular(const Domain *domain);

/* Whether it is regular once each sum is taken to keep the range that it has on these rows. That
 * admits a law such as 1/(a - b), where the ranges of a and b overlap but every row keeps a above
 * b. `seen` is scratch by node. */
bool domain_holds_near_rows(const Domain *domain, const double *const *columns, size_t rows,
                            Interval *seen);

/* That the formula, the last node of the order, never falls (`sign` 1) or never rises (-1) as one
 * feature rises. `slopes` is scratch by node. */
typedef struct {
    uint32_t feature;
    double sign;
    Interval *slopes;
} Monotony;

/* Whether about so many passes over the nodes prove that (monotone.c). */
bool domain_is_monotone(const Domain *domain, const Monotony *claim, int passes);

/* Of a built-in operator by one operand, from the bounds of both operands and of its value
 * (derive.c). */
Interval interval_of_slope(unsigned op, int operand, const Interval *bounds);

/* The sum, over its waves, of the logarithm of 1 more than the turns that each makes. One that
 * makes many can be tuned to pass through almost any rows. */
double domain_waves(const Domain *domain);
