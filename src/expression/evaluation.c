/* From an expression to steps on blocks of doubles. A block is used again as soon as its value is
 * done with, so that most stay in the nearest cache. */
#include "expression/evaluation.h"

/* Values that blocks may take together, while they have more than a grain each. */
enum { BLOCK_BUDGET = 1 << 17 };

/* Of an operation on a row, in additions. */
static const double light_work = 1, division_work = 2, function_work = 24;

Evaluation evaluation_open(const lineal_settings *resolved, const Extensions *own,
                           uint32_t capacity, Region *region, int node) {
    const size_t most = 2 * (size_t)capacity; /* with copies for roots */
    return (Evaluation){
        doubles_for(resolved),
        own,
        region_take(region, node, most, sizeof(DoubleStep)),
        region_take(region, node, capacity, sizeof(DoubleOperand)),
        region_take(region, node, BLOCK_BUDGET + 2 * most * DOUBLE_GRAIN, sizeof(double)),
        (double **)region_take(region, node, capacity, sizeof(double *))};
}

static void fill_grain(double *grain, double value) {
    for (size_t row = 0; row < DOUBLE_GRAIN; row++)
        grain[row] = value;
}

void evaluation_set_parameter(const Evaluation *evaluation, uint32_t index, double value) {
    fill_grain(evaluation->memory + (size_t)index * DOUBLE_GRAIN, value);
}

typedef struct {
    Evaluation *evaluation;
    double *unused;  /* memory from here on */
    uint32_t spares; /* blocks to use again */
} Layout;

static DoubleOperand take(Layout *layout, DoubleKind kind) {
    if (kind == DOUBLE_BLOCK && layout->spares)
        return (DoubleOperand){layout->evaluation->spare[--layout->spares], kind};
    double *values = layout->unused;
    layout->unused += kind == DOUBLE_BLOCK ? layout->evaluation->block_rows : DOUBLE_GRAIN;
    return (DoubleOperand){values, kind};
}

static DoubleOperand add_step(Layout *layout, Expression *expression, const Node *node) {
    Evaluation *evaluation = layout->evaluation;
    DoubleStep *step = &evaluation->steps[evaluation->count++];
    DoubleKind kind = DOUBLE_CONSTANT;
    step->op = node->op;
    step->operands[1] = evaluation->places[*node->operands];
    for (int i = node_arity(node->op); i--;) {
        const DoubleOperand place = step->operands[i] = evaluation->places[node->operands[i]];
        kind = place.kind == DOUBLE_CONSTANT ? kind : DOUBLE_BLOCK;
        if (!--expression->uses[node->operands[i]] && place.kind == DOUBLE_BLOCK)
            evaluation->spare[layout->spares++] = place.values;
    }
    if (kind == DOUBLE_BLOCK)
        evaluation->work[0] +=
            operator_has(node->op, OPERATOR_FUNCTION | OPERATOR_OWN)            ? function_work
            : node->op == LINEAL_DIV || !operator_has(node->op, OPERATOR_LIGHT) ? division_work
                                                                                : light_work;
    return step->to = take(layout, kind);
}

static DoubleOperand place_of(Layout *layout, Expression *expression, const Node *node,
                              FeatureSource *source, const void *context) {
    if (node->op == NODE_FEATURE)
        return (DoubleOperand){(double *)source(context, node->index), DOUBLE_COLUMN};
    if (node->op == NODE_PARAMETER)
        return (DoubleOperand){layout->evaluation->memory + (size_t)node->index * DOUBLE_GRAIN};
    if (node->op != NODE_CONSTANT)
        return add_step(layout, expression, node);
    const DoubleOperand place = take(layout, DOUBLE_CONSTANT);
    fill_grain(place.values, node->value);
    return place;
}

void evaluation_prepare(Evaluation *evaluation, Expression *expression, const NodeId *roots,
                        uint32_t count, uint32_t parameters, FeatureSource *source,
                        const void *context, const double **results) {
    const NodeList order = expression_order(expression, roots, count);
    const size_t fitting = BLOCK_BUDGET / ((size_t)(order.end - order.first) + count + 1);
    Layout layout = {evaluation, evaluation->memory + (size_t)parameters * DOUBLE_GRAIN};
    evaluation->block_rows = MIN(MAX(fitting & -DOUBLE_GRAIN, DOUBLE_GRAIN), MOST_BLOCK_ROWS);
    evaluation->count = 0;
    evaluation->work[0] = 0;
    EACH_NODE (id, order) {
        evaluation->places[id] =
            place_of(&layout, expression, &expression->nodes[id], source, context);
        if (id == *roots) {
            evaluation->first_count = evaluation->count;
            evaluation->work[1] = evaluation->work[0];
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        DoubleOperand *place = &evaluation->places[roots[i]];
        if (place->kind != DOUBLE_BLOCK) {
            const DoubleStep copy = {LINEAL_COPY, take(&layout, DOUBLE_BLOCK), {*place, *place}};
            *place = (evaluation->steps[evaluation->count++] = copy).to;
        }
        results[i] = place->values;
    }
}
