/* The operator table, which drives the parser, the printer, variation and every back end. */
#pragma once

#include <lineal/extend.h>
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

enum { BUILT_IN_OPERATORS = LINEAL_IF_GREATER + 1 };

/* The caller's own have codes that checkpoints store, with room below for more built-in ones. */
enum {
    OWN_PER_ARITY = 8,
    FIRST_OWN_UNARY = 32,
    FIRST_OWN_BINARY = FIRST_OWN_UNARY + OWN_PER_ARITY,
    OPERATOR_COUNT = FIRST_OWN_BINARY + OWN_PER_ARITY
};

enum { OWN_NAME_SIZE = 32 };

typedef struct {
    char name[OWN_NAME_SIZE];
    lineal_operator_function *function; /* NULL while the code is free */
    void *context;
} OwnOperator;

typedef struct {
    OwnOperator operators[2 * OWN_PER_ARITY];
    lineal_loss_function *loss;
    void *loss_context;
} Extensions;

typedef struct {
    const char *name; /* both conditions are "if" */
    int operands;
    char symbol;
} OperatorInfo;

extern const OperatorInfo operator_table[OPERATOR_COUNT];

static inline bool is_condition(unsigned op) {
    return op - LINEAL_IF_LESS < 2;
}

static inline bool is_own(unsigned op) {
    return op - FIRST_OWN_UNARY < 2 * OWN_PER_ARITY;
}

/* NULL for a code that stands for nothing. `own` may be NULL, here and below. */
const char *operator_name(unsigned op, const Extensions *own);

/* The first operator with this name, or -1. */
int operator_named(const char *name, size_t length, const Extensions *own);

/* Calls one of the caller's own, and flushes its results. `results` is neither operand. */
void own_operate(const Extensions *own, unsigned op, float *results, const float *a, const float *b,
                 size_t count);

/* The built-in operators with this name, a bit each; 0 if there are none. */
uint32_t operators_named(const char *name, size_t length);

/* Writes the names in a set of operators, separated by commas. Returns as snprintf does. */
int operators_format(uint32_t set, char *text, size_t size);
