/* What a model knows of its constants: their values in each group, and how sure those are. */
#pragma once

#include "expression/expression.h"
#include <lineal/program.h>

/* An expression in memory of its own, with an output for the target or for each class. It reads the
 * features as they are in the table. */
typedef struct {
    Expression expression;
    uint32_t width;
    NodeId outputs[LINEAL_MAX_REGISTERS];
} Equation;

/* Each is false without memory. Call equation_clear in either case. A copy has room for `spare`
 * more nodes, and is what a reader of a model works on. */
bool equation_open(Equation *equation, uint32_t width, size_t capacity);
bool equation_extract(Equation *equation, Expression *from, const NodeId *outputs, uint32_t width);
bool equation_copy(Equation *equation, const Equation *from, size_t spare);
void equation_clear(Equation *equation);

/* All zeros in a model that has none. */
typedef struct {
    ParameterNames names;
    uint32_t rounded; /* so many of the last are values that the model shows as plain ones */
    /* It reads the parameters as further features, after the table's. */
    Equation formula;
    size_t groups;                /* 1 for rows in no groups */
    double *values, *covariances; /* by group */

    /* The error of a row has `variance` over its weight, and if `level` is finite, times the square
     * of that plus the value's magnitude. */
    double variance, level;
    double usual_weight; /* for a row that has none */
    double freedom;      /* of the variance; infinite if error bars give it */
} Estimates;

/* Each is false without memory. Call estimates_clear in either case. The first takes room for the
 * names' values and covariances. */
bool estimates_open(Estimates *estimates, const ParameterNames *names, size_t groups);
bool estimates_copy(Estimates *estimates, const Estimates *from);
void estimates_clear(Estimates *estimates);

/* Takes the formula from a graph in which it has parameters, for a table of so many features. */
bool estimates_set_formula(Estimates *estimates, Expression *from, NodeId root, uint32_t features);

/* Rewrite rules between a parameter and the feature that stands for it. Their context is the number
 * of the table's features, a uint32_t. */
RewriteRule parameter_to_feature, feature_to_parameter;

/* Names constants a, b, c and so on, but not as any of `columns` is called. */
void name_constants(ParameterNames *names, uint32_t count, char *const *columns, size_t width);

static inline double estimates_variance(const Estimates *estimates, size_t group, size_t index) {
    const size_t count = estimates->names.count;
    return estimates->covariances[(group * count + index) * count + index];
}
