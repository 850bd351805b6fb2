/* A program as a graph of values, each of them once. Making a node simplifies it in the ways that
 * change no result. */
#pragma once

#include "operators/table.h"

enum {
    NODE_SELECT = OPERATOR_COUNT, /* a ? b : c, where a is a condition */
    NODE_CONSTANT,
    NODE_FEATURE
};

typedef uint32_t NodeId; /* operands have lower ones than their users */

typedef struct {
    uint32_t op;
    NodeId operands[3];
    lineal_operand leaf;
} Node;

typedef struct {
    Node *nodes;
    uint32_t count, capacity;
    NodeId *index; /* a hash table of 2 * capacity, from 1 */
    bool failed;   /* memory ran out, and node 0 has stood in since */
    bool boolean;  /* every feature is 0 or 1 */
    uint32_t width;
    NodeId outputs[LINEAL_MAX_REGISTERS];
} Formula;

/* Node 0 is the constant 0. False without memory; call formula_clear in either case. */
bool formula_open(Formula *formula, uint32_t width);
void formula_clear(Formula *formula);

NodeId formula_constant(Formula *formula, float value);
NodeId formula_feature(Formula *formula, uint32_t feature);
/* `b` is ignored by an operator of one operand. */
NodeId formula_apply(Formula *formula, unsigned op, NodeId a, NodeId b);
NodeId formula_select(Formula *formula, NodeId condition, NodeId then, NodeId otherwise);

static inline int node_arity(const Node *node) {
    return node->op == NODE_SELECT ? 3 : operator_table[node->op].operands;
}

static inline bool node_is(const Node *node, float constant) {
    return node->op == NODE_CONSTANT && node->leaf.constant == constant;
}

/* How often each node is an operand or an output, counting only what the outputs need. The caller
 * frees it; NULL without memory. */
uint32_t *formula_count_uses(const Formula *formula);

/* A program that leaves the outputs in the first registers. The caller frees *code. Fails with
 * LINEAL_BAD_DATA if the registers do not suffice. */
lineal_status formula_to_program(const Formula *formula, lineal_instruction **code, size_t *length,
                                 lineal_error *error);
