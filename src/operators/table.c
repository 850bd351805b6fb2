/* The operator table, and operators by name. */
#include "operators/table.h"

#include "base/float_mode.h"
#include <stdio.h>
#include <string.h>

static_assert((int)BUILT_IN_OPERATORS <= FIRST_OWN_UNARY, "a set of operators has 32 bits");

#define ASSIGNMENT(op, name, operands, symbol, traits, ...)                                        \
    [op] = {#name, operands, symbol, (traits) | OPERATOR_ASSIGNS, __VA_ARGS__},
#define CONDITION(op, name, operands, symbol, traits, ...)                                         \
    [op] = {"if", operands, symbol, (traits) | OPERATOR_GUARDS, __VA_ARGS__},
#define OWN_ROW(op, operands) [op] = {NULL, operands, 0, OPERATOR_OWN | OPERATOR_ASSIGNS},
#define OWN(code) OWN_ROW(FIRST_OWN_UNARY + (code), 1) OWN_ROW(FIRST_OWN_BINARY + (code), 2)

/* clang-format off */
const OperatorInfo operator_table[UINT8_MAX + 1] = {
    ASSIGNMENT_OPERATORS(ASSIGNMENT)
    CONDITION_OPERATORS(CONDITION)
    OWN(0) OWN(1) OWN(2) OWN(3) OWN(4) OWN(5) OWN(6) OWN(7)};
/* clang-format on */

const char *operator_name(unsigned op, const Extensions *own) {
    if (!is_own(op))
        return operator_table[op].name;
    return own && own->operators[op - FIRST_OWN_UNARY].function
               ? own->operators[op - FIRST_OWN_UNARY].name
               : NULL;
}

const char *lineal_operator_name(int op) {
    if (op < 0 || op >= BUILT_IN_OPERATORS)
        return NULL;
    return op == LINEAL_IF_LESS      ? "if_less"
           : op == LINEAL_IF_GREATER ? "if_greater"
                                     : operator_table[op].name;
}

int operator_named(const char *name, size_t length, const Extensions *own) {
    for (int turn = 0; turn < OPERATOR_COUNT; turn++) {
        const int op = (FIRST_OWN_UNARY + turn) % OPERATOR_COUNT;
        const char *known = operator_name(op, own);
        if (known && strlen(known) == length && !strncmp(known, name, length))
            return op;
    }
    return -1;
}

void own_operate(const Extensions *own, unsigned op, float *results, const float *a, const float *b,
                 size_t count) {
    const OwnOperator *called = &own->operators[op - FIRST_OWN_UNARY];
    called->function(results, a, operator_table[op].operands == 2 ? b : NULL, count,
                     called->context);
    for (size_t i = 0; i < count; i++)
        results[i] = flush_denormal(results[i]);
}

uint32_t operators_with(unsigned traits) {
    uint32_t set = 0;
    for (unsigned op = 0; op < BUILT_IN_OPERATORS; op++)
        set |= (uint32_t)operator_has(op, traits) << op;
    return set;
}

uint32_t operators_named(const char *name, size_t length) {
    const int op = operator_named(name, length, NULL);
    if (op < 0 || op >= BUILT_IN_OPERATORS)
        return 0;
    return is_condition(op) ? operators_with(OPERATOR_GUARDS) : 1U << op;
}

int operators_format(uint32_t set, char *text, size_t size) {
    char names[OPERATOR_COUNT * 16] = "";
    size_t used = 0;
    while (set) {
        const char *name = operator_table[__builtin_ctz(set)].name;
        used += snprintf(names + used, sizeof names - used, "%s%s", used ? "," : "", name);
        set &= ~operators_named(name, strlen(name));
    }
    return snprintf(text, size, "%s", names);
}
