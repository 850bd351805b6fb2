/* Whether another way of rounding gives other predictions. Each row is computed twice: as Lineal
 * does, and with a random last bit and without flushing denormals. */
#include "model/export/rounding.h"

#include "base/common.h"
#include "base/random.h"
#include "exec/scalar/scalar.h"
#include "model/translate.h"
#include <float.h>
#include <lineal/evaluator.h>

/* A large formula gets fewer rows, so that the check takes a fraction of a second. */
enum { MOST_ROWS = 4096, LEAST_ROWS = 64, MOST_STEPS = 1000000 };

/* One value in so many is a column's least, median or greatest. */
enum { EXTREME_RARITY = 16 };

/* A change is noticeable from this share of the prediction and of the target's spread. */
static const double tolerance = 1e-4;

/* A whole result below this is taken to be exact, as tanh's 1 is. */
static const float small_whole = 1024;

/* A model that does not give a column's greatest value has it guessed from the median. */
static double most_of(const ColumnInfo *info, double least) {
    return !isnan(info->most) ? info->most : info->fill + fmax(2 * (info->fill - least), 1);
}

static double least_of(const ColumnInfo *info) {
    return info->least > -FLT_MAX ? info->least : info->fill - 1;
}

/* `row` is the row's own stream, so that the categories of a column agree on one of them. */
static float draw_feature(const lineal_table *columns, size_t feature, Random row) {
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
    return flush_denormal((float)(info->fill + share * (end - info->fill) - info->offset));
}

static bool is_library_function(unsigned op) {
    return op == LINEAL_EXP || op == LINEAL_LOG || op == LINEAL_SIN || op == LINEAL_COS ||
           op == LINEAL_TANH || op == LINEAL_ASIN || op == LINEAL_POW;
}

static float round_otherwise(float value, unsigned op, Rounding rounding, Random *random) {
    const bool exact = op == LINEAL_NEG || op == LINEAL_ABS ||
                       operator_has(op, OPERATOR_COMPARES | OPERATOR_LOGICAL) || !isfinite(value) ||
                       (fabsf(value) < small_whole && value == rintf(value));
    /* Arithmetic is off by half a bit at most. */
    const bool moves =
        rounding != ROUNDS_NOTHING && !exact &&
        (is_library_function(op) || (rounding == ROUNDS_EVERYTHING && random_below(random, 2)));
    return moves ? nextafterf(value, random_below(random, 2) ? FLT_MAX : -FLT_MAX) : value;
}

typedef struct {
    const lineal_model *model;
    Formula formula;
    uint32_t *uses;
    float *values; /* by node */
} Trial;

/* The value, or the number of the class. Another rounding keeps the last call's row. */
static double predict(const Trial *trial, Random row, Rounding rounding) {
    const Formula *formula = &trial->formula;
    float *values = trial->values, outputs[LINEAL_MAX_REGISTERS];
    Random bits = random_branch(row, UINT64_MAX);
    for (NodeId id = 0; id < formula->count; id++) {
        const Node *node = &formula->nodes[id];
        const float a = values[node->operands[0]], b = values[node->operands[1]];
        if (!trial->uses[id] || (rounding && !node_arity(node)))
            continue;
        if (node->op == NODE_CONSTANT)
            values[id] = node->leaf.constant;
        else if (node->op == NODE_FEATURE)
            values[id] = draw_feature(trial->model->columns, node->leaf.index, row);
        else if (node->op == NODE_SELECT)
            values[id] = a != 0 ? b : values[node->operands[2]];
        else
            values[id] = round_otherwise(scalar_operate(&trial->model->own, node->op, a, b),
                                         node->op, rounding, &bits);
    }
    for (uint32_t output = 0; output < formula->width; output++)
        outputs[output] = values[formula->outputs[output]];
    return trial->model->columns->classes ? (double)lineal_winning_class(outputs, formula->width, 1)
                                          : values[*formula->outputs];
}

static bool differ(const lineal_table *columns, double own, double other) {
    if (columns->classes || !isfinite(own) || !isfinite(other))
        return own != other && !(isnan(own) && isnan(other));
    const ColumnInfo *target = &columns->info[columns->features];
    const double least = least_of(target), spread = (most_of(target, least) - least) / 4;
    return fabs(own - other) > tolerance * fmax(spread, fabs(own));
}

bool rounding_magnified(const lineal_model *model, Rounding rounding, double *share) {
    Trial trial = {model};
    const bool made =
        formula_of_program(&trial.formula, model->code, model->length, model_width(model), NULL) &&
        (trial.uses = formula_count_uses(&trial.formula)) &&
        (trial.values = calloc(trial.formula.count, sizeof *trial.values));
    const size_t rows =
        made ? MAX(MIN(MOST_STEPS / trial.formula.count, MOST_ROWS), LEAST_ROWS) : 0;
    *share = 0;
    for (size_t row = 0; row < rows; row++) {
        const Random stream = random_branch((Random){0}, row);
        const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
        const double own = predict(&trial, stream, ROUNDS_NOTHING);
        float_mode_swap(mode);
        *share += differ(model->columns, own, predict(&trial, stream, rounding)) / (double)rows;
    }
    free(trial.values);
    free(trial.uses);
    formula_clear(&trial.formula);
    return made;
}
