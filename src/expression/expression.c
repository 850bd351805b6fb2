/* The nodes of an expression graph, and passes over them. */
#include "expression/expression.h"

#include <string.h>

/* Whole powers up to this are products. */
enum { MOST_MULTIPLIED = 16 };

Expression expression_open(void *memory, uint32_t capacity, bool shares) {
    const size_t words = howmany(capacity, 64);
    Expression expression = {memory, 1, capacity, .marks = (uint64_t *)((Node *)memory + capacity)};
    expression.order = (NodeId *)(expression.marks + words);
    expression.images = expression.order + capacity;
    expression.uses = expression.images + capacity;
    memset(expression.marks, 0, words * sizeof *expression.marks);
    *expression.nodes = (Node){NODE_CONSTANT};
    if (shares) {
        expression.buckets = expression.uses + capacity;
        expression.bucket_mask = (1U << (31 - __builtin_clz(howmany(capacity, 8)))) - 1;
        memset(expression.buckets, 0, (expression.bucket_mask + 1) * sizeof(NodeId));
    }
    return expression;
}

static NodeId *bucket_of(const Expression *expression, const Node *node) {
    uint64_t halves[2];
    memcpy(halves, node->operands, sizeof halves);
    const uint64_t mixed =
        (halves[0] ^ halves[0] >> 29) + 31 * halves[1] + ((uint64_t)node->op << 20);
    return &expression->buckets[mixed * 0x9e3779b97f4a7c15U >> 40 & expression->bucket_mask];
}

void expression_truncate(Expression *expression, uint32_t count) {
    assert(count >= 1 && expression->buckets);
    for (expression->full = false; expression->count > count;) {
        const Node *node = &expression->nodes[--expression->count];
        *bucket_of(expression, node) = node->next;
    }
}

NodeId expression_add(Expression *expression, Node node) {
    NodeId *bucket = expression->buckets ? bucket_of(expression, &node) : &(NodeId){0};
    for (NodeId id = *bucket; id; id = expression->nodes[id].next)
        if (expression->nodes[id].op == node.op &&
            !memcmp(expression->nodes[id].operands, node.operands, sizeof node.operands))
            return id;
    if ((expression->full |= expression->count == expression->capacity))
        return 0;
    node.next = *bucket;
    expression->nodes[expression->count] = node;
    return *bucket = expression->count++;
}

NodeId expression_constant(Expression *expression, double value) {
    Node node = {NODE_CONSTANT};
    node.value = value;
    return value == 0 && expression->buckets ? 0 : expression_add(expression, node);
}

NodeId expression_leaf(Expression *expression, unsigned op, uint32_t index) {
    return expression_add(expression, (Node){op, .operands = {index}});
}

NodeId expression_power(Expression *expression, NodeId base, double exponent) {
    if (exponent == 0 || exponent == 1)
        return exponent == 1 ? base : expression_constant(expression, 1);
    if (exponent < 0)
        return expression_apply(expression, LINEAL_DIV, expression_constant(expression, 1),
                                expression_power(expression, base, -exponent));
    if (exponent == 0.5)
        return expression_apply(expression, LINEAL_SQRT, base, 0);
    if (is_odd(exponent))
        return expression_apply(expression, LINEAL_MUL,
                                expression_power(expression, base, exponent - 1), base);
    if (is_whole(exponent) && exponent <= MOST_MULTIPLIED)
        return expression_apply(expression, LINEAL_SQUARE,
                                expression_power(expression, base, exponent / 2), 0);
    return expression_apply(expression, LINEAL_POW, base,
                            expression_constant(expression, exponent));
}

NodeId expression_settle(Expression *expression, Node node) {
    return node.op == LINEAL_POW && is_constant(expression, node.operands[1])
               ? expression_power(expression, *node.operands,
                                  expression->nodes[node.operands[1]].value)
               : expression_make(expression, node);
}

/* `pending` is the word of marks that is being worked off, which stays in a register. */
ALWAYS_INLINE void use(Expression *expression, NodeId id, uint32_t word, uint64_t *pending) {
    const uint64_t bit = (uint64_t)1 << id % 64, marks = expression->marks[id / 64];
    expression->uses[id] = (expression->uses[id] & -(uint32_t)(marks >> id % 64 & 1)) + 1;
    expression->marks[id / 64] = marks | bit;
    *pending |= id / 64 == word ? bit : 0;
}

NodeList expression_order(Expression *expression, const NodeId *roots, size_t count) {
    NodeId *end = expression->order + expression->count, *first = end, newest = 0;
    for (size_t i = 0; i < count; i++) {
        use(expression, roots[i], 0, &(uint64_t){0});
        newest = MAX(newest, roots[i]);
    }
    for (uint32_t word = newest / 64 + 1; word--; expression->marks[word] = 0)
        for (uint64_t pending = expression->marks[word]; pending;) {
            const NodeId id = *--first = 64 * word + (63 ^ __builtin_clzll(pending));
            const Node *node = &expression->nodes[id];
            pending ^= (uint64_t)1 << id % 64;
            if (node->op >= OPERATOR_COUNT)
                continue;
            use(expression, node->operands[0], word, &pending);
            for (int i = 1; i < node_arity(node->op); i++)
                use(expression, node->operands[i], word, &pending);
        }
    return (NodeList){first, end};
}

Node expression_mapped(const Expression *expression, NodeId id) {
    Node node = expression->nodes[id];
    for (int i = node_arity(node.op); i--;)
        node.operands[i] = expression->images[node.operands[i]];
    return node;
}

void expression_import(Expression *to, Expression *from, NodeId *roots, size_t count) {
    const NodeList order = expression_order(from, roots, count);
    EACH_NODE (id, order)
        from->images[id] = id ? expression_add(to, expression_mapped(from, id)) : 0;
    for (size_t i = 0; i < count; i++)
        roots[i] = from->images[roots[i]];
}

NodeId expression_replace(Expression *expression, NodeId root, NodeId old, NodeId new) {
    for (NodeId id = 0; id <= root; id++) {
        expression->images[id] = id == old ? new : id;
        if (id <= old)
            continue;
        const Node node = expression_mapped(expression, id);
        if (memcmp(node.operands, expression->nodes[id].operands, sizeof node.operands) != 0)
            expression->images[id] = expression_make(expression, node);
    }
    return expression->images[root];
}

void expression_rewrite(Expression *expression, NodeId *roots, size_t count, RewriteRule *rule,
                        const void *context) {
    const NodeList order = expression_order(expression, roots, count);
    EACH_NODE (id, order)
        expression->images[id] = rule(expression, expression_mapped(expression, id), context);
    for (size_t i = 0; i < count; i++)
        roots[i] = expression->images[roots[i]];
}

uint32_t expression_size(Expression *expression, const NodeId *roots, size_t count) {
    const NodeList order = expression_order(expression, roots, count);
    uint32_t size = 0;
    EACH_NODE (id, order)
        size += node_arity(expression->nodes[id].op) > 0;
    return MAX(size, 1);
}
