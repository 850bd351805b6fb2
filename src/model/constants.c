/* The standard errors of a found formula's constants, as nonlinear least squares gives them: from
 * how the predictions change with each, and from the error bars or the spread of the residuals. */
#include "model/model.h"

#include "base/error.h"
#include "fit/estimation.h"
#include "fit/noise.h"

enum { MOST_ROWS = 8192, MOST_NODES = 2048, SPARE_NODES = 32 * MOST_NODES };

typedef struct {
    const lineal_model *model;
    const lineal_table *table;
    Region region;
    Fitter *fitter;
    Sample sample;
    size_t count, spacing; /* of the rows that are taken */
    double *roots, *values;
    bool *not_negative;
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

static NodeId restore_offset(Expression *expression, Node node, const void *context) {
    const lineal_table *table = context;
    if (node.op != NODE_FEATURE || node.index < table->features)
        return expression_make(expression, node);
    const size_t feature = node.index - table->features;
    return expression_apply(expression, LINEAL_SUB,
                            expression_leaf(expression, NODE_FEATURE, feature),
                            expression_constant(expression, table->info[feature].offset));
}

/* Test own->region.failed afterwards. */
static void take_rows(Estimation *own) {
    const lineal_table *table = own->table;
    const size_t rows = roundup(own->count, DOUBLE_GRAIN), bytes = rows * sizeof(double);
    double **columns =
               (double **)region_take(&own->region, ANY_NODE, 2 * table->features, sizeof *columns),
           *memory = region_take(&own->region, ANY_NODE, 2 * table->features + 3, bytes);
    own->not_negative = region_take(&own->region, ANY_NODE, 2 * table->features, sizeof(bool));
    own->fitter = fitter_open(NULL, &own->model->own, SPARE_NODES, &own->region, ANY_NODE);
    if (own->region.failed)
        return;
    own->roots = memory + rows;
    own->values = memory + 2 * rows;
    for (size_t i = 0; i < own->count; i++) {
        const double target = table_exact(table, table->features, i * own->spacing);
        memory[i] = isnan(target) ? 0 : target;
        own->roots[i] = isnan(target) ? 0 : sqrt(table_given_weight(table, i * own->spacing));
    }
    own->sample = (Sample){(const double *const *)columns, 0, rows, memory, own->roots, 1};
    for (size_t column = 0; column < 2 * table->features; column++) {
        const size_t feature = column % table->features;
        columns[column] = memory + (3 + column) * rows;
        own->not_negative[column] = column == feature && table->info[feature].least >= 0;
        for (size_t i = 0; own->model->used[feature] && i < rows; i++)
            columns[column][i] =
                model_value(own->model, table, feature, MIN(i, own->count - 1) * own->spacing) -
                (column == feature ? 0 : table->info[feature].offset);
    }
}

/* Gives the rows the weights that the model was fitted under. Error bars say what the noise is. */
static void weigh_rows(const Estimation *own, Estimates *estimates) {
    const lineal_model *model = own->model;
    const bool grows = model->noise == NOISE_GROWING && !own->table->has_error_bars;
    const Residuals residuals = {&own->sample, own->values, .growth_price = grows ? 0 : INFINITY};
    const Noise noise = model->noise ? noise_choose(&residuals) : (Noise){INFINITY};
    double rows = 0, inverses = 0;
    estimates->level =
        model->loss == LOSS_RELATIVE && !own->table->has_error_bars ? 0 : noise.level;
    for (size_t i = 0; i < own->count; i++) {
        rows += own->roots[i] > 0;
        inverses += own->roots[i] > 0 ? pow(own->roots[i], -2) : 0;
        const double unit = isinf(estimates->level) ? 1 : fabs(own->values[i]) + estimates->level;
        own->roots[i] =
            unit > 0 && !noise_leaves_out(&residuals, noise, i) ? own->roots[i] / unit : 0;
    }
    estimates->usual_weight = rows / inverses;
}

/* Under Huber's loss the residuals are clipped, and corrected for that as in his formula. */
static void find_variance(const Estimation *own, size_t rank, Estimates *estimates) {
    const double most = own->model->loss == LOSS_HUBER ? huber_threshold(own->table) : INFINITY;
    double squares = 0, within = 0, rows = 0;
    for (size_t i = 0; i < own->count; i++) {
        const double error = fabs(own->values[i] - own->sample.targets[i]);
        squares += pow(own->roots[i] * fmin(error, most), 2);
        within += own->roots[i] > 0 && error <= most;
        rows += own->roots[i] > 0;
    }
    const double freedom = fmax(rows - (double)rank, 0);
    estimates->freedom = own->table->has_error_bars ? INFINITY : freedom;
    estimates->variance = own->table->has_error_bars ? 1
                          : freedom > 0              ? squares / pow(within / rows, 2) / freedom
                                                     : NAN;
}

/* Returns the formula in parameters, or 0 if it has too many. */
static NodeId free_constants(const Estimation *own, uint32_t *rounded) {
    const Equation *equation = &own->model->equation;
    Fitter *fitter = own->fitter;
    NodeId root = *equation->outputs;
    fitter->expression.not_negative = own->not_negative;
    for (NodeId id = 1; id < equation->expression.count; id++)
        expression_add(&fitter->expression, equation->expression.nodes[id]);
    expression_rewrite(&fitter->expression, &root, 1, take_offset, own->table);
    fitter_values(fitter, &own->sample, root, own->values);
    root = fitter_free_constants(fitter, &own->sample, root);
    const uint32_t written = fitter->count;
    if (root && own->model->size <= SHORT_SIZE)
        root = fitter_free_rounded(fitter, &own->sample, root);
    *rounded = fitter->count - written;
    return fitter->count <= MOST_ESTIMATED ? root : 0;
}

/* With rows left out of a large table, the errors shrink as the others would make them. */
static bool estimate(Estimation *own, Estimates *estimates, ParameterSet *undetermined) {
    const lineal_table *table = own->table;
    Fitter *fitter = own->fitter;
    uint32_t rounded;
    NodeId root = free_constants(own, &rounded);
    if (!root)
        return true;
    ParameterNames names;
    name_constants(&names, fitter->count, table->names, table->features + 1);
    if (!estimates_open(estimates, &names, 1))
        return false;
    estimates->rounded = rounded;
    weigh_rows(own, estimates);
    for (uint32_t i = 0; i < fitter->count; i++)
        estimates->values[i] = fitter->parameters[i].value;
    const Groups rows = {fitter, 1, (size_t[]){0, own->sample.rows}, .values = estimates->values};
    find_variance(own, groups_covariances(&rows, estimates->covariances, undetermined), estimates);
    for (uint32_t i = 0; i < fitter->count * fitter->count; i++)
        estimates->covariances[i] *= estimates->variance / (double)own->spacing;
    expression_rewrite(&fitter->expression, &root, 1, restore_offset, table);
    return estimates_set_formula(estimates, &fitter->expression, root, table->features);
}

lineal_status model_estimate(const lineal_model *model, const lineal_table *table,
                             Estimates *estimates, uint64_t *undetermined, lineal_error *error) {
    *estimates = (Estimates){0};
    *undetermined = 0;
    if (model->columns->classes || model->columns->groups || !table->rows ||
        model->loss == LOSS_ABSOLUTE || model->equation.expression.count > MOST_NODES)
        return LINEAL_OK;
    Estimation own = {model, table, .spacing = howmany(table->rows, MOST_ROWS)};
    own.count = howmany(table->rows, own.spacing);
    take_rows(&own);
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    const bool made = !own.region.failed && estimate(&own, estimates, undetermined);
    float_mode_swap(mode);
    region_release(&own.region);
    if (!made)
        estimates_clear(estimates);
    return made ? LINEAL_OK : OUT_OF_MEMORY(error);
}

size_t list_constants(const Estimates *estimates, uint64_t undetermined,
                      lineal_constant *constants) {
    for (uint32_t i = 0; i < estimates->names.count; i++)
        constants[i] = (lineal_constant){
            estimates->values[i],
            has_parameter(undetermined, i) ? NAN : sqrt(estimates_variance(estimates, 0, i))};
    return estimates->names.count;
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
    Estimates estimates;
    ParameterSet undetermined;
    TRY(model_estimate(model, table, &estimates, &undetermined, error));
    *count = list_constants(&estimates, undetermined, constants) - estimates.rounded;
    estimates_clear(&estimates);
    return LINEAL_OK;
}
