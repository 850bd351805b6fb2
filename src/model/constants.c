/* The standard errors of a model's constants, as nonlinear least squares gives them: from how the
 * predictions change with each, and from the spread of the residuals. */
#include "model/model.h"

#include "base/error.h"
#include "fit/noise.h"

enum { MOST_ROWS = 8192, MOST_NODES = 2048, SPARE_NODES = 32 * MOST_NODES };

/* The share of a constant's effect below which the others can stand in for it. */
static const double least_novelty = 1e-13;

typedef struct {
    Region region;
    Fitter *fitter;
    Sample sample;
    size_t count, spacing; /* of the rows that are taken */
    double *roots, *values;
} Estimation;

/* A feature's offset is part of the formula's shape, and not one of its constants. Such a feature
 * gets a second column, which is less it. */
static NodeId take_offset(Expression *expression, Node node, const void *context) {
    const lineal_table *table = context;
    const Node *a = &expression->nodes[node_arity(node.op) ? node.operands[0] : 0],
               *b = &expression->nodes[node_arity(node.op) ? node.operands[1] : 0];
    return operator_has(node.op, OPERATOR_ADDITIVE) && a->op == NODE_FEATURE &&
                   b->op == NODE_CONSTANT && a->index < table->features &&
                   (node.op == LINEAL_SUB ? b->value : -b->value) == table->info[a->index].offset
               ? expression_leaf(expression, NODE_FEATURE, table->features + a->index)
               : expression_make(expression, node);
}

/* Returns the model's root in the fitter's graph. Test own->region.failed afterwards. */
static NodeId take_rows(Estimation *own, const lineal_model *model, const lineal_table *table) {
    const size_t rows = roundup(own->count, DOUBLE_GRAIN), bytes = rows * sizeof(double);
    double **columns =
               (double **)region_take(&own->region, ANY_NODE, 2 * table->features, sizeof *columns),
           *memory = region_take(&own->region, ANY_NODE, 2 * table->features + 3, bytes);
    own->fitter = fitter_open(NULL, &model->own, SPARE_NODES, &own->region, ANY_NODE);
    if (own->region.failed)
        return 0;
    own->roots = memory + rows;
    own->values = memory + 2 * rows;
    for (size_t i = 0; i < own->count; i++) {
        const double target = table_exact(table, table->features, i * own->spacing);
        memory[i] = isnan(target) ? 0 : target;
        own->roots[i] = sqrt(isnan(target) ? 0.0 : table_weight(table, i * own->spacing)) /
                        (model->loss == LOSS_RELATIVE && memory[i] != 0 ? fabs(target) : 1);
    }
    own->sample = (Sample){(const double *const *)columns, 0, rows, memory, own->roots, 1};
    for (NodeId id = 1; id < model->equation.expression.count; id++)
        expression_add(&own->fitter->expression, model->equation.expression.nodes[id]);
    NodeId root = *model->equation.outputs;
    expression_rewrite(&own->fitter->expression, &root, 1, take_offset, table);
    for (size_t column = 0; column < 2 * table->features; column++) {
        const size_t feature = column % table->features;
        columns[column] = memory + (3 + column) * rows;
        for (size_t i = 0; model->used[feature] && i < rows; i++)
            columns[column][i] =
                model_value(model, table, feature, MIN(i, own->count - 1) * own->spacing) -
                (column == feature ? 0 : table->info[feature].offset);
    }
    return root;
}

/* Under Huber's loss the residuals are clipped, and corrected for that as in his formula. With rows
 * left out of a large table, the errors shrink as the others would make them. */
static double variance_of(const Estimation *own, double most, uint32_t rank) {
    double squares = 0, within = 0, rows = 0;
    for (size_t i = 0; i < own->count; i++) {
        const double error = fabs(own->values[i] - own->sample.targets[i]);
        squares += pow(own->roots[i] * fmin(error, most), 2);
        within += own->roots[i] > 0 && error <= most;
        rows += own->roots[i] > 0;
    }
    return rows > rank ? squares / pow(within / rows, 2) / (rows - rank) / (double)own->spacing
                       : NAN;
}

lineal_status lineal_model_constants(const lineal_model *model, const lineal_table *table,
                                     lineal_constant *constants, size_t *count,
                                     lineal_error *error) {
    REQUIRE(count, error);
    *count = 0;
    REQUIRE(model, error);
    REQUIRE(table, error);
    REQUIRE(constants, error);
    TRY(model_check_table(model, table, true, error));
    if (model->columns->classes || !table->rows || model->loss == LOSS_ABSOLUTE ||
        model->equation.expression.count > MOST_NODES)
        return LINEAL_OK;
    Estimation own = {.spacing = howmany(table->rows, MOST_ROWS)};
    own.count = howmany(table->rows, own.spacing);
    const NodeId root = take_rows(&own, model, table);
    const bool failed = own.region.failed;
    Fitter *fitter = own.fitter;
    if (!failed)
        fitter_values(fitter, &own.sample, root, own.values);
    const Residuals residuals = {&own.sample, own.values,
                                 .growth_price = model->noise == NOISE_GROWING ? 0 : INFINITY};
    if (!failed && model->noise)
        noise_weigh(&residuals, noise_choose(&residuals), own.roots);
    if (!failed && fitter_free_constants(fitter, &own.sample, root) &&
        fitter->count <= LINEAL_MAX_CONSTANTS) {
        fitter_linearise(fitter);
        const double variance =
            variance_of(&own, model->loss == LOSS_HUBER ? huber_threshold(table) : INFINITY,
                        least_squares_factor(&fitter->system, NULL, least_novelty));
        least_squares_invert(&fitter->system, fitter->inverse);
        for (size_t i = 0; i < (*count = fitter->count); i++) {
            const double spread = fitter->inverse[i * *count + i];
            constants[i] = (lineal_constant){fitter->parameters[i].value,
                                             spread > 0 ? sqrt(variance * spread) : NAN};
        }
    }
    region_release(&own.region);
    return failed ? OUT_OF_MEMORY(error) : LINEAL_OK;
}
