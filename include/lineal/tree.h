/* Expression trees, as programs for an evaluator. */
#ifndef LINEAL_TREE_H
#define LINEAL_TREE_H

#include "program.h"

typedef enum lineal_node_kind {
    LINEAL_NODE_FUNCTION, /* `value.index` is a lineal_operator, or as lineal_node_named gives it */
    LINEAL_NODE_FEATURE,
    LINEAL_NODE_CONSTANT,
    LINEAL_NODE_END /* of a program */
} lineal_node_kind;

/* A tree is its nodes in prefix order. A program is one tree for each output register, and an end.
 */
typedef struct lineal_node {
    uint32_t kind; /* a lineal_node_kind */
    lineal_operand value;
} lineal_node;

/* The function, feature or number that a name stands for; docs/formats.md lists them. A name that
 * Python has, such as "pow", means its function, and "lineal_pow" means LINEAL_POW. `settings`
 * may be NULL, and gives the caller's own operators. `arity` is NULL, or receives the number of
 * operands. Fails with LINEAL_BAD_DATA. */
LINEAL_API lineal_status lineal_node_named(const char *name, const lineal_settings *settings,
                                           lineal_node *node, size_t *arity, lineal_error *error);

/* Reads a program from each line, such as "add(mul(f1, f2), 0.5)", with commas between its trees.
 * `nodes` has room for strlen(text) + 1. Fails with LINEAL_BAD_DATA. */
LINEAL_API lineal_status lineal_trees_parse(const char *text, const lineal_settings *settings,
                                            lineal_node *nodes, size_t *count, lineal_error *error);

/* Writes the programs that compute the trees, of which each must have `outputs`. `places` is NULL,
 * or has room for `count`, and receives for each constant where it went: twice the number of its
 * instruction, plus that of its operand. Fails with LINEAL_BAD_DATA. */
LINEAL_API lineal_status lineal_trees_convert(const lineal_node *nodes, size_t count,
                                              size_t outputs, lineal_programs **programs,
                                              size_t *places, lineal_error *error);

#endif
