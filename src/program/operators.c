/* The operator table, and operators by name. */
#include "program/operators.h"

#include <stdio.h>
#include <string.h>

#define ASSIGNMENT(op, name, operands, symbol, light) [op] = {#name, operands, symbol},
#define CONDITION(op, name, operands, symbol, light) [op] = {"if", operands, symbol},

const OperatorInfo operator_table[OPERATOR_COUNT] = {ASSIGNMENT_OPERATORS(ASSIGNMENT)
                                                         CONDITION_OPERATORS(CONDITION)};

uint32_t operators_named(const char *name, size_t length) {
    uint32_t set = 0;
    for (unsigned op = 0; op < OPERATOR_COUNT; op++)
        if (strlen(operator_table[op].name) == length &&
            !strncmp(operator_table[op].name, name, length))
            set |= 1U << op;
    return set;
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
