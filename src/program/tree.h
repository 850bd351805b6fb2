/* Functions of trees that are no operator, but a few instructions. */
#pragma once

#include "program/instruction.h"
#include <lineal/tree.h>

enum {
    MOST_ARITY = 3,
    LONGEST_COMPOSITE = 24,
    FIRST_COMPOSITE = UINT8_MAX + 1,
    COMPOSITE_COUNT = 17
};

/* In its lines, f1 to f3 are the operands and r[1] is the result. */
typedef struct {
    const char *name;
    uint32_t arity;
    const char *lines[LONGEST_COMPOSITE + 1];
} Composite;

/* A node numbers them from FIRST_COMPOSITE. */
extern const Composite composites[COMPOSITE_COUNT];

/* 0 for a number that is no function. */
uint32_t function_arity(uint32_t function);

/* As lineal_node_named and lineal_trees_parse. */
lineal_status node_named(const char *name, size_t length, const Extensions *own, lineal_node *node,
                         lineal_error *error);
lineal_status trees_parse(const char *text, const Extensions *own, lineal_node *nodes,
                          size_t *count, lineal_error *error);
