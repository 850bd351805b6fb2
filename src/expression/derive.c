/* Derivatives by reverse accumulation, from the slopes in the operator table. */
#include "expression/bounds.h"

#include <pthread.h>
#include <string.h>

/* The table's slopes, parsed. Features 0 to 2 are the operands and the value. */
enum { MOST_SLOPE_NODES = 512 };
static Expression slope_graph;
static NodeId slope_roots[OPERATOR_COUNT][4];

static pthread_once_t slopes_parsed = PTHREAD_ONCE_INIT;

static void parse_slopes(void) {
    static _Alignas(Node) char memory[EXPRESSION_BYTES(MOST_SLOPE_NODES)];
    const Vocabulary vocabulary = {(const char *const[]){"a", "b", "v"}, 3};
    slope_graph = expression_open(memory, MOST_SLOPE_NODES, true);
    for (unsigned op = 0; op < BUILT_IN_OPERATORS; op++)
        for (int i = 0; i < 4; i++) {
            const char *text = operator_table[op].slopes[i];
            if (text)
                expression_parse(&slope_graph, text, strlen(text), &vocabulary, &slope_roots[op][i],
                                 NULL);
        }
}

static void bound_slope(NodeId id, const Interval *bounds, Interval *values) {
    const Node *node = &slope_graph.nodes[id];
    for (int i = node_arity(node->op); i--;)
        bound_slope(node->operands[i], bounds, values);
    values[id] = interval_of_node(node, values, bounds);
}

Interval interval_of_slope(unsigned op, int operand, const Interval *bounds) {
    Interval values[MOST_SLOPE_NODES];
    pthread_once(&slopes_parsed, parse_slopes);
    bound_slope(slope_roots[op][operand], bounds, values);
    return values[slope_roots[op][operand]];
}

static NodeId instantiate(Expression *expression, NodeId slope, const NodeId *names) {
    Node node = slope_graph.nodes[slope];
    for (int i = node_arity(node.op); i--;)
        node.operands[i] = instantiate(expression, node.operands[i], names);
    return node.op == NODE_FEATURE ? names[node.index] : expression_add(expression, node);
}

/* What an operand's adjoint gains from the node that uses it. */
static NodeId chain(Expression *expression, NodeId adjoint, NodeId slope, const NodeId *names) {
    const Node *node = &slope_graph.nodes[slope];
    if (node->op == NODE_CONSTANT && node->value == 1)
        return adjoint;
    return expression_add(
        expression,
        (Node){LINEAL_MUL, .operands = {adjoint, instantiate(expression, slope, names)}});
}

/* The caller's own operators get a central difference, with a step that suits their float32. */
static NodeId difference(Expression *expression, Node node, int which) {
    const NodeId operand = node.operands[which],
                 size = expression_apply(expression, LINEAL_ADD,
                                         expression_apply(expression, LINEAL_ABS, operand, 0),
                                         expression_constant(expression, 0.1)),
                 step = expression_times(expression, 0x1p-8, size);
    NodeId ends[2];
    for (int end = 0; end < 2; end++) {
        node.operands[which] =
            expression_apply(expression, end ? LINEAL_SUB : LINEAL_ADD, operand, step);
        ends[end] = expression_make(expression, node);
    }
    const NodeId rise = expression_apply(expression, LINEAL_SUB, ends[0], ends[1]);
    return expression_apply(expression, LINEAL_DIV, rise, expression_times(expression, 2, step));
}

void expression_derive(Expression *expression, NodeId root, NodeId factor, NodeId *derivatives,
                       uint32_t count) {
    pthread_once(&slopes_parsed, parse_slopes);
    const NodeList order = expression_order(expression, &root, 1);
    uint32_t *varies = expression->uses;
    NodeId *adjoints = expression->images;
    EACH_NODE (id, order) {
        const Node *node = &expression->nodes[id];
        varies[id] = node->op == NODE_PARAMETER;
        for (int i = node_arity(node->op); i--;)
            varies[id] |= varies[node->operands[i]];
        adjoints[id] = id == root ? factor : 0;
    }
    memset(derivatives, 0, count * sizeof *derivatives);
    for (const NodeId *at = order.end; at-- > order.first;) {
        const Node node = expression->nodes[*at];
        if (node.op == NODE_PARAMETER)
            derivatives[node.index] = adjoints[*at];
        for (int i = 0; adjoints[*at] && i < node_arity(node.op); i++) {
            const NodeId operand = node.operands[i],
                         names[] = {*node.operands, node.operands[1], *at};
            const NodeId slope = slope_roots[node.op][i];
            if (!varies[operand] || !(slope || is_own(node.op)))
                continue;
            const NodeId gain = slope ? chain(expression, adjoints[*at], slope, names)
                                      : expression_apply(expression, LINEAL_MUL, adjoints[*at],
                                                         difference(expression, node, i));
            adjoints[operand] =
                adjoints[operand]
                    ? expression_add(expression,
                                     (Node){LINEAL_ADD, .operands = {adjoints[operand], gain}})
                    : gain;
        }
    }
}
