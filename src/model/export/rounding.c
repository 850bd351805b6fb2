/* Whether another way of rounding gives other predictions. Each row is computed twice: as Lineal
 * does, and with a random last bit or in float32. */
#include "model/export/rounding.h"

#include "base/common.h"
#include "base/random.h"
#include "exec/doubles.h"
#include "exec/scalar/scalar.h"
#include "model/scorer.h"
#include <float.h>

/* A large formula gets fewer rows, so that the check takes a fraction of a second. */
enum { MOST_ROWS = 4096, LEAST_ROWS = 64, MOST_STEPS = 1000000 };

/* One value in so many is a column's least, median or greatest. */
enum { EXTREME_RARITY = 16 };

/* A whole result below this is taken to be exact, as tanh's 1 is. */
static const double small_whole = 1024;

/* A model that does not give a column's greatest value has it guessed from the median. */
static double most_of(const ColumnInfo *info, double least) {
    return !isnan(info->most) ? info->most : info->fill + fmax(2 * (info->fill - least), 1);
}

static double least_of(const ColumnInfo *info) {
    return !isnan(info->least) ? info->least : info->fill - 1;
}

/* `row` is the row's own stream, so that the categories of a column agree on one of them. */
static double draw_feature(const lineal_table *columns, size_t feature, Random row) {
    const ColumnInfo *info = &columns->info[feature];
    Random random = random_branch(row, info->position);
    if (info->category) {
        const Span further = table_further(columns, table_input_of(columns, feature));
        return random_below(&random, (uint32_t)further.count + 1) ==
               (feature < columns->inputs ? 0 : feature - further.first + 1);
    }
    const double least = least_of(info);
    const double end = random_below(&random, 2) ? least : most_of(info, least);
    const double share =
        random_below(&random, EXTREME_RARITY) ? random_unit(&random) : random_below(&random, 2);
    return info->fill + share * (end - info->fill);
}

static double round_otherwise(double value, unsigned op, Rounding rounding, Random *random) {
    const bool exact = op == LINEAL_NEG || op == LINEAL_ABS || !isfinite(value) ||
                       operator_has(op, OPERATOR_COMPARES | OPERATOR_LOGICAL) ||
                       (fabs(value) < small_whole && is_whole(value));
    /* Arithmetic is off by half a bit at most. */
    const bool moves = rounding != ROUNDS_NOTHING && !exact &&
                       (operator_has(op, OPERATOR_FUNCTION) ||
                        (rounding == ROUNDS_EVERYTHING && random_below(random, 2)));
    return moves ? nextafter(value, random_below(random, 2) ? DBL_MAX : -DBL_MAX) : value;
}

/* The value, or the number of the class. `values` is scratch by node. */
static double predict(const lineal_model *model, const Equation *equation, Random row,
                      Rounding rounding, double *values) {
    double outputs[LINEAL_MAX_REGISTERS] = {0};
    Random bits = random_branch(row, UINT64_MAX);
    for (NodeId id = 0; id < equation->expression.count; id++) {
        const Node *node = &equation->expression.nodes[id];
        double value = node->op == NODE_CONSTANT  ? node->value
                       : node->op == NODE_FEATURE ? draw_feature(model->columns, node->index, row)
                                                  : NAN;
        if (node_arity(node->op)) {
            const double a = values[node->operands[0]], b = values[node->operands[1]];
            value =
                rounding == ROUNDS_TO_FLOAT || is_own(node->op)
                    ? scalar_operate(&model->own, node->op, (float)a, (float)b)
                    : round_otherwise(double_operate(node->op, a, b), node->op, rounding, &bits);
        }
        value = is_condition(node->op) ? values[node->operands[value != 0 ? 2 : 3]] : value;
        values[id] = rounding == ROUNDS_TO_FLOAT ? flush_denormal((float)value) : value;
    }
    for (uint32_t output = 0; output < equation->width; output++)
        outputs[output] = values[equation->outputs[output]];
    return model->columns->classes ? winning_class(outputs, equation->width) : *outputs;
}

static bool differ(const lineal_table *columns, double own, double other, double tolerance) {
    if (columns->classes || !isfinite(own) || !isfinite(other))
        return own != other && !(isnan(own) && isnan(other));
    const ColumnInfo *target = &columns->info[columns->features];
    const double least = least_of(target), most = most_of(target, least);
    return fabs(own - other) >
           tolerance *
               fmax((most - least) / 4, least < most && lie_far_out(least, most) ? 0 : fabs(own));
}

bool rounding_magnified(const lineal_model *model, const Equation *equation, Rounding rounding,
                        double tolerance, double *share) {
    double *values = calloc(equation->expression.count, sizeof *values);
    const size_t rows = MAX(MIN(MOST_STEPS / equation->expression.count, MOST_ROWS), LEAST_ROWS);
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    *share = 0;
    for (size_t row = 0; values && row < rows; row++) {
        const Random stream = random_branch((Random){0}, row);
        const double own = predict(model, equation, stream, ROUNDS_NOTHING, values);
        *share += differ(model->columns, own, predict(model, equation, stream, rounding, values),
                         tolerance) /
                  (double)rows;
    }
    float_mode_swap(mode);
    const bool made = values;
    free(values);
    return made;
}
