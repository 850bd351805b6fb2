/* The operator table, which drives the parser, the printer, variation and every back end. */
#pragma once

#include <lineal/program.h>
#include <stdbool.h>

/* X(constant, kernel and name, operands, infix symbol, light). A light operator is a few machine
 * instructions, so its vector loop is unrolled. */
#define ASSIGNMENT_OPERATORS(X)                                                                    \
    X(LINEAL_ADD, add, 2, '+', true)                                                               \
    X(LINEAL_SUB, sub, 2, '-', true)                                                               \
    X(LINEAL_MUL, mul, 2, '*', true)                                                               \
    X(LINEAL_DIV, div, 2, '/', true)                                                               \
    X(LINEAL_AQ, aq, 2, 0, false)                                                                  \
    X(LINEAL_MIN, min, 2, 0, true)                                                                 \
    X(LINEAL_MAX, max, 2, 0, true)                                                                 \
    X(LINEAL_ABS, abs, 1, 0, true)                                                                 \
    X(LINEAL_NEG, neg, 1, 0, true)                                                                 \
    X(LINEAL_SQUARE, square, 1, 0, true)                                                           \
    X(LINEAL_SQRT, sqrt, 1, 0, false)                                                              \
    X(LINEAL_EXP, exp, 1, 0, false)                                                                \
    X(LINEAL_LOG, log, 1, 0, false)                                                                \
    X(LINEAL_SIN, sin, 1, 0, false)                                                                \
    X(LINEAL_COS, cos, 1, 0, false)                                                                \
    X(LINEAL_TANH, tanh, 1, 0, false)                                                              \
    X(LINEAL_POW, pow, 2, 0, false)                                                                \
    X(LINEAL_COPY, copy, 1, 0, true)

#define CONDITION_OPERATORS(X)                                                                     \
    X(LINEAL_IF_LESS, less, 2, '<', true)                                                          \
    X(LINEAL_IF_GREATER, greater, 2, '>', true)

enum { OPERATOR_COUNT = LINEAL_IF_GREATER + 1 };

typedef struct {
    const char *name; /* both conditions are "if" */
    int operands;
    char symbol;
} OperatorInfo;

extern const OperatorInfo operator_table[OPERATOR_COUNT];

static inline bool is_condition(unsigned op) {
    return op - LINEAL_IF_LESS < 2;
}

/* The operators with this name, a bit each; 0 if there are none. */
uint32_t operators_named(const char *name, size_t length);

/* Writes the names in a set of operators, separated by commas. Returns as snprintf does. */
int operators_format(uint32_t set, char *text, size_t size);
