/* Writing expressions into a model's formula. */
#include "model/writer.h"

#include "base/number.h"
#include <float.h>

/* A simple fraction is never rounded. */
static uint32_t write_constant(ExpressionWriter *writer, double value) {
    ModelWriter *own = (ModelWriter *)writer;
    Fraction fraction;
    value = number_as_fraction(value, &fraction) ? fraction_value(fraction)
            : own->digits                        ? number_round(value, own->digits)
                                                 : value;
    return formula_constant(&own->formula, (float)fmax(fmin(value, FLT_MAX), -FLT_MAX));
}

static uint32_t write_feature(ExpressionWriter *writer, uint32_t feature) {
    return formula_feature(&((ModelWriter *)writer)->formula, feature);
}

static uint32_t write_operation(ExpressionWriter *writer, unsigned op, const uint32_t *operands) {
    Formula *formula = &((ModelWriter *)writer)->formula;
    const Node second = formula->nodes[operands[1]];
    if (op == LINEAL_MUL && second.op == LINEAL_AQ &&
        node_is(&formula->nodes[second.operands[0]], 1))
        return formula_apply(formula, LINEAL_AQ, operands[0], second.operands[1]);
    const NodeId node = formula_apply(formula, op, operands[0], operands[1]);
    return is_condition(op) ? formula_select(formula, node, operands[2], operands[3]) : node;
}

bool model_writer_open(ModelWriter *writer, uint32_t width, int digits) {
    *writer = (ModelWriter){{write_constant, write_feature, write_operation}, .digits = digits};
    return formula_open(&writer->formula, width);
}
