/* The expression graph, in which every formula is held: a term that is being varied, a law that is
 * being fitted, and a model. A node is a leaf or one operator of the table, so a graph and a
 * program are two ways to write the same thing. Nodes never change, and their operands are older.
 */
#pragma once

#include "base/common.h"
#include "operators/table.h"

/* A parameter is a constant whose value a fit holds. */
enum { NODE_CONSTANT = OPERATOR_COUNT, NODE_FEATURE, NODE_PARAMETER };

typedef uint32_t NodeId; /* node 0 is the constant 0 */

/* A condition has four operands, for a < b ? c : d. */
typedef struct {
    uint32_t op;
    NodeId next; /* in its bucket */
    union {
        NodeId operands[4]; /* 0 where it has none */
        double value;
        uint32_t index; /* of a feature or a parameter */
    };
} Node;

typedef struct {
    Node *nodes;
    uint32_t count, capacity;
    bool full;       /* it ran out of nodes, and node 0 has stood in since */
    NodeId *buckets; /* a hash table; NULL if nodes are kept just as they are made */
    uint32_t bucket_mask;
    const bool *not_negative; /* by feature; NULL if none is known to be */
    bool boolean;             /* every feature is 0 or 1 */

    /* Scratch by node: for expression_order, and for what a pass over that order makes of each. */
    uint64_t *marks;
    NodeId *order, *images;
    uint32_t *uses;
} Expression;

#define EXPRESSION_BYTES(capacity) ((size_t)(capacity) * (sizeof(Node) + 17) + 16)

/* `memory` has EXPRESSION_BYTES. If it `shares`, equal nodes are one node, constants are folded,
 * and what changes no value is left out, such as a factor of 1. */
Expression expression_open(void *memory, uint32_t capacity, bool shares);

/* Forgets all nodes from this one on. */
void expression_truncate(Expression *expression, uint32_t count);

static inline int node_arity(unsigned op) {
    return operator_table[op].operands + 2 * is_condition(op);
}

static inline bool is_constant(const Expression *expression, NodeId id) {
    return expression->nodes[id].op == NODE_CONSTANT;
}

static inline bool is_whole(double number) {
    return fabs(number) >= 0x1p53 || (!isnan(number) && number == (double)(int64_t)number);
}

static inline bool is_odd(double number) {
    return is_whole(number) && !is_whole(number / 2);
}

/* ---- Making nodes (expression.c, fold.c) ---- */

NodeId expression_add(Expression *expression, Node node); /* without folding */
NodeId expression_make(Expression *expression, Node node);
NodeId expression_constant(Expression *expression, double value);
NodeId expression_leaf(Expression *expression, unsigned op, uint32_t index);

static inline NodeId expression_apply(Expression *expression, unsigned op, NodeId a, NodeId b) {
    return expression_make(expression, (Node){op, .operands = {a, node_arity(op) > 1 ? b : 0}});
}

static inline NodeId expression_times(Expression *expression, double factor, NodeId id) {
    return expression_apply(expression, LINEAL_MUL, expression_constant(expression, factor), id);
}

/* An odd whole exponent keeps the sign of its base. Any other raises the magnitude, as pow does. */
NodeId expression_power(Expression *expression, NodeId base, double exponent);

/* As expression_make, but a power whose exponent is a constant is made as that one makes it. */
NodeId expression_settle(Expression *expression, Node node);

/* ---- Passes over nodes (expression.c) ---- */

typedef struct {
    const NodeId *first, *end;
} NodeList;

#define EACH_NODE(id, list)                                                                        \
    for (NodeId id, *at_##id = (NodeId *)(list).first;                                             \
         at_##id < (list).end && (id = *at_##id, true); at_##id++)

/* The nodes that the roots need, oldest first, with their uses counted. It lasts until the next
 * call. */
NodeList expression_order(Expression *expression, const NodeId *roots, size_t count);

/* The node with the images of its operands in their place. */
Node expression_mapped(const Expression *expression, NodeId id);

/* Copies what the roots need into `to`, and replaces them by their copies. */
void expression_import(Expression *to, Expression *from, NodeId *roots, size_t count);

/* Replaces the roots by what `rule` makes of each node in turn, which comes with its operands
 * already replaced. */
typedef NodeId RewriteRule(Expression *expression, Node node, const void *context);
void expression_rewrite(Expression *expression, NodeId *roots, size_t count, RewriteRule *rule,
                        const void *context);

/* `root` with `new` wherever it has `old`. It passes over all older nodes, needed or not. */
NodeId expression_replace(Expression *expression, NodeId root, NodeId old, NodeId new);

/* The size of a formula: its operations, each shared one once. A bare leaf counts as one. */
uint32_t expression_size(Expression *expression, const NodeId *roots, size_t count);

/* ---- Derivatives (derive.c) ---- */

/* Gives `factor` times the derivative of `root` by each of `count` parameters. */
void expression_derive(Expression *expression, NodeId root, NodeId factor, NodeId *derivatives,
                       uint32_t count);

/* ---- Text (parse.c) ---- */

enum { MOST_NAMED_PARAMETERS = 64, PARAMETER_NAME_SIZE = 32 };

typedef struct {
    uint32_t count;
    char at[MOST_NAMED_PARAMETERS][PARAMETER_NAME_SIZE];
} ParameterNames;

typedef struct {
    const char *const *names; /* of the features */
    size_t count;
    const Extensions *own;
    ParameterNames *parameters; /* collects all other names; if it is NULL, they are errors */
} Vocabulary;

/* Reads `length` bytes as a formula, as the text export writes one. Fails with LINEAL_BAD_SETTING.
 */
lineal_status expression_parse(Expression *expression, const char *text, size_t length,
                               const Vocabulary *vocabulary, NodeId *root, lineal_error *error);

/* A formula may be copied from a report with the target's name and = before it: so many bytes. */
size_t length_of_target(const char *text, size_t length, const char *target);
