/* The operator table. Parsing, printing, variation, derivatives, bounds and exports follow from an
 * operator's row, and every back end from its kernel in kernels.h. */
#pragma once

#include <assert.h>
#include <lineal/extend.h>
#include <lineal/program.h>
#include <math.h>
#include <stdbool.h>

/* An operator's traits. ASSIGNS, GUARDS and OWN follow from the list that it is in. */
enum {
    OPERATOR_LIGHT = 1 << 0,    /* a few machine instructions, so its vector loop is unrolled */
    OPERATOR_COMMUTES = 1 << 1, /* bit for bit, which min and max do not with a NaN */
    OPERATOR_ADDITIVE = 1 << 2, /* adds or subtracts its operands */
    OPERATOR_COMPARES = 1 << 3, /* asks which operand is the greater */
    OPERATOR_BENDS = 1 << 4,    /* wants an argument of a few units */
    OPERATOR_ASSIGNS = 1 << 5,  /* writes its destination */
    OPERATOR_GUARDS = 1 << 6,   /* a condition */
    OPERATOR_OWN = 1 << 7,      /* the caller's own, which assigns too */
    OPERATOR_LOGICAL = 1 << 8,  /* works on truth values, and so on 32 rows at once if need be */
    OPERATOR_EVEN = 1 << 9,     /* the sign of its first operand makes no difference */
    OPERATOR_ODD = 1 << 10,     /* that sign passes to the result */
    OPERATOR_FUNCTION = 1 << 11 /* approximated: slow, and not the same in other libraries */
};

/* X(constant, kernel and name, operands, infix symbol, traits, further fields of OperatorInfo), in
 * any order. */
/* clang-format off */
#define ASSIGNMENT_OPERATORS(X)                                                                    \
    X(LINEAL_ADD, add, 2, '+', OPERATOR_LIGHT | OPERATOR_COMMUTES | OPERATOR_ADDITIVE,             \
      .slopes = {"1", "1"})                                                                        \
    X(LINEAL_SUB, sub, 2, '-', OPERATOR_LIGHT | OPERATOR_ADDITIVE, .slopes = {"1", "-1"})          \
    X(LINEAL_MUL, mul, 2, '*', OPERATOR_LIGHT | OPERATOR_COMMUTES, .slopes = {"b", "a"})           \
    X(LINEAL_DIV, div, 2, '/', OPERATOR_LIGHT, .slopes = {"1/b", "-v/b"})                          \
    X(LINEAL_AQ, aq, 2, 0, OPERATOR_BENDS, .slopes = {"aq(1, b)", "-v*b/(1 + b^2)"})               \
    X(LINEAL_MIN, min, 2, 0, OPERATOR_LIGHT | OPERATOR_COMPARES,                                   \
      .slopes = {"1 if a < b else 0", "0 if a < b else 1"})                                        \
    X(LINEAL_MAX, max, 2, 0, OPERATOR_LIGHT | OPERATOR_COMPARES,                                   \
      .slopes = {"1 if a > b else 0", "0 if a > b else 1"})                                        \
    X(LINEAL_ABS, abs, 1, 0, OPERATOR_LIGHT | OPERATOR_EVEN, .slopes = {"-1 if a < 0 else 1"})     \
    X(LINEAL_NEG, neg, 1, 0, OPERATOR_LIGHT | OPERATOR_ODD, .slopes = {"-1"})                      \
    X(LINEAL_SQUARE, square, 1, 0, OPERATOR_LIGHT | OPERATOR_EVEN, .slopes = {"2*a"})              \
    X(LINEAL_SQRT, sqrt, 1, 0, OPERATOR_EVEN, .slopes = {"0.5*(v/a)"})                             \
    X(LINEAL_EXP, exp, 1, 0, OPERATOR_FUNCTION | OPERATOR_BENDS, .slopes = {"v"})                  \
    X(LINEAL_LOG, log, 1, 0, OPERATOR_FUNCTION | OPERATOR_EVEN, .slopes = {"1/a"})                 \
    X(LINEAL_SIN, sin, 1, 0, OPERATOR_FUNCTION | OPERATOR_BENDS | OPERATOR_ODD,                    \
      .slopes = {"cos(a)"}, .period = 2 * M_PI, .crest = M_PI_2)                                   \
    X(LINEAL_COS, cos, 1, 0, OPERATOR_FUNCTION | OPERATOR_BENDS | OPERATOR_EVEN,                   \
      .slopes = {"-sin(a)"}, .period = 2 * M_PI)                                                   \
    X(LINEAL_TANH, tanh, 1, 0, OPERATOR_FUNCTION | OPERATOR_BENDS | OPERATOR_ODD,                  \
      .slopes = {"1 - v^2"})                                                                       \
    X(LINEAL_ASIN, asin, 1, 0, OPERATOR_FUNCTION | OPERATOR_ODD,                                   \
      .slopes = {"1/sqrt(1 - a^2) if |a| < 1 else 0"}, .full_name = "arcsin")                      \
    X(LINEAL_ATAN, atan, 1, 0, OPERATOR_FUNCTION | OPERATOR_BENDS | OPERATOR_ODD,                  \
      .slopes = {"1/(1 + a^2)"}, .full_name = "arctan")                                            \
    X(LINEAL_POW, pow, 2, 0, OPERATOR_FUNCTION | OPERATOR_EVEN, .slopes = {"b*(v/a)", "v*log(a)"}) \
    X(LINEAL_AND, and, 2, 0, OPERATOR_LOGICAL | OPERATOR_COMMUTES)                                 \
    X(LINEAL_OR, or, 2, 0, OPERATOR_LOGICAL | OPERATOR_COMMUTES)                                   \
    X(LINEAL_XOR, xor, 2, 0, OPERATOR_LOGICAL | OPERATOR_COMMUTES)                                 \
    X(LINEAL_NOT, not, 1, 0, OPERATOR_LOGICAL)                                                     \
    X(LINEAL_NAND, nand, 2, 0, OPERATOR_LOGICAL | OPERATOR_COMMUTES)                               \
    X(LINEAL_NOR, nor, 2, 0, OPERATOR_LOGICAL | OPERATOR_COMMUTES)                                 \
    X(LINEAL_COPY, copy, 1, 0, OPERATOR_LIGHT, .slopes = {"1"})

#define CONDITION_OPERATORS(X)                                                                     \
    X(LINEAL_IF_LESS, less, 2, '<', OPERATOR_LIGHT | OPERATOR_COMPARES,                            \
      .slopes = {NULL, NULL, "1 if a < b else 0", "0 if a < b else 1"})                            \
    X(LINEAL_IF_GREATER, greater, 2, '>', OPERATOR_LIGHT | OPERATOR_COMPARES,                      \
      .slopes = {NULL, NULL, "1 if a > b else 0", "0 if a > b else 1"})
/* clang-format on */

#define OPERATORS(X) ASSIGNMENT_OPERATORS(X) CONDITION_OPERATORS(X)

/* How many there are. */
#define OPERATOR_COUNTED(op, ...) COUNTED_##op,
enum { OPERATORS(OPERATOR_COUNTED) BUILT_IN_OPERATORS };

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
    const char *name; /* both conditions are "if"; NULL unless built in */
    int operands;
    char symbol;
    uint16_t traits;
    /* Its derivative by each operand, as a formula in the operands a and b and its value v. NULL
     * for 0. In an expression a condition has two more operands, between which it chooses. */
    const char *slopes[4];
    /* Of a wave between -1 and 1. Any other operator must only rise or only fall with each operand,
     * or with its magnitude if it is even. */
    double period, crest;
    const char *full_name; /* in NumPy and in print, if that is not `name` */
} OperatorInfo;

/* By any byte. A code that is no operator, such as a step's or a leaf's, has an empty row. */
extern const OperatorInfo operator_table[UINT8_MAX + 1];

/* Whether it has any of these traits. */
static inline bool operator_has(unsigned op, unsigned traits) {
    assert(op <= UINT8_MAX);
    return operator_table[op].traits & traits;
}

/* OPERATOR_GUARDS without a load, for the loops that see every instruction. */
#define OR_IS(constant, ...) || op == (constant)
static inline bool is_condition(unsigned op) {
    return false CONDITION_OPERATORS(OR_IS);
}

static inline bool is_own(unsigned op) {
    return operator_has(op, OPERATOR_OWN);
}

/* Whether it can run on packed truth values. */
static inline bool is_boolean(unsigned op) {
    return op == LINEAL_COPY || operator_has(op, OPERATOR_LOGICAL);
}

/* NULL for a code that stands for nothing. `own` may be NULL, here and below. */
const char *operator_name(unsigned op, const Extensions *own);

/* The first operator with this name, or -1. The caller's own come before the built-in ones. */
int operator_named(const char *name, size_t length, const Extensions *own);

/* Calls one of the caller's own, and flushes its results. `results` is neither operand. */
void own_operate(const Extensions *own, unsigned op, float *results, const float *a, const float *b,
                 size_t count);

/* The built-in operators with any of these traits, a bit each. */
uint32_t operators_with(unsigned traits);

/* The built-in operators with this name, a bit each; 0 if there are none. */
uint32_t operators_named(const char *name, size_t length);

/* Writes the names in a set of operators, separated by commas. Returns as snprintf does. */
int operators_format(uint32_t set, char *text, size_t size);
