/* Expressions that own their memory. */
#include "model/model.h"

#include "expression/program.h"
#include <stdlib.h>

bool equation_open(Equation *equation, uint32_t width, size_t capacity) {
    void *memory = malloc(EXPRESSION_BYTES(capacity + 1));
    *equation = (Equation){.width = width};
    if (memory)
        equation->expression = expression_open(memory, capacity + 1, true);
    return memory;
}

void equation_clear(Equation *equation) {
    free(equation->expression.nodes);
    equation->expression.nodes = NULL;
}

bool equation_extract(Equation *equation, Expression *from, const NodeId *outputs, uint32_t width) {
    const NodeList order = expression_order(from, outputs, width);
    if (!equation_open(equation, width, order.end - order.first))
        return false;
    memcpy(equation->outputs, outputs, width * sizeof *outputs);
    expression_import(&equation->expression, from, equation->outputs, width);
    return true;
}

bool equation_copy(Equation *equation, const Equation *from, size_t spare) {
    if (!equation_open(equation, from->width, from->expression.count + spare))
        return false;
    for (NodeId id = 1; id < from->expression.count; id++)
        expression_add(&equation->expression, from->expression.nodes[id]);
    memcpy(equation->outputs, from->outputs, sizeof from->outputs);
    return true;
}

static NodeId less_offset(Expression *expression, Node node, const void *offsets) {
    const NodeId id = expression_make(expression, node);
    return node.op == NODE_FEATURE
               ? expression_apply(
                     expression, LINEAL_SUB, id,
                     expression_constant(expression, ((const double *)offsets)[node.index]))
               : id;
}

bool equation_of_program(Equation *equation, Program program, uint32_t width,
                         const double *offsets) {
    enum {
        NODES_PER_INSTRUCTION = 16
    }; /* with its leaves, their offsets, and what folding tries */
    if (!equation_open(equation, width, NODES_PER_INSTRUCTION * ((size_t)program.length + 1)))
        return false;
    expression_read(&equation->expression, program, equation->outputs, read_as_written, NULL);
    if (offsets)
        expression_rewrite(&equation->expression, equation->outputs, width, less_offset, offsets);
    return !equation->expression.full;
}
