/* Fitting a formula exactly as it is written, under the loss that was asked for. */
#include "regression/regression.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/number.h"

enum { NODES_FOR_SLOPES = 48, LEAST_NODES = 1024, MOST_REWEIGHINGS = 400 };

/* The median absolute error of a normal one of spread 1. */
static const double normal_median = 0.6744897501960817;

/* Weights have settled once no value moves by this share of the errors' spread. */
static const double settled_share = 1e-6;

NodeId fix_parameter(Expression *expression, Node node, const void *context) {
    const Formula *formula = context;
    if (node.op == NODE_PARAMETER && has_parameter(formula->fixed, node.index))
        return expression_constant(expression, formula->starts[node.index]);
    return expression_settle(expression, node);
}

/* Infinite on a row where an operator's guard would stand in for a value that it has not, and
 * otherwise 0. Node 0 if it needs no guard. */
static NodeId penalty_for(Expression *expression, Node node, bool varies) {
    const NodeId a = node.operands[0], b = node.operands[1],
                 infinite = expression_constant(expression, INFINITY);
    const bool is_root = node.op == LINEAL_SQRT ||
                         (node.op == LINEAL_POW &&
                          !(is_constant(expression, b) && is_whole(expression->nodes[b].value)));
    if (is_root)
        return expression_make(expression, (Node){LINEAL_IF_LESS, .operands = {a, 0, infinite, 0}});
    if (node.op == LINEAL_ASIN)
        return expression_make(
            expression, (Node){LINEAL_IF_GREATER,
                               .operands = {expression_apply(expression, LINEAL_ABS, a, 0),
                                            expression_constant(expression, 1), infinite, 0}});
    if (node.op != LINEAL_LOG && (node.op != LINEAL_DIV || varies))
        return 0;
    const NodeId positive =
        node.op == LINEAL_LOG ? a : expression_apply(expression, LINEAL_ABS, b, 0);
    return expression_make(expression,
                           (Node){LINEAL_IF_GREATER, .operands = {positive, 0, 0, infinite}});
}

/* Sums the penalties of operands that have parameters in them, and of those that have none. */
static void find_penalties(Expression *expression, NodeId root, NodeId *varying, NodeId *steady) {
    const NodeList order = expression_order(expression, &root, 1);
    uint32_t *varies = expression->uses;
    EACH_NODE (id, order) {
        const Node node = expression->nodes[id];
        varies[id] = node.op == NODE_PARAMETER;
        for (int i = node_arity(node.op); i--;)
            varies[id] |= varies[node.operands[i]];
        if (!node_arity(node.op))
            continue;
        const bool own = varies[node.operands[node.op == LINEAL_DIV]];
        NodeId *sum = own ? varying : steady;
        *sum = expression_apply(expression, LINEAL_ADD, *sum, penalty_for(expression, node, own));
    }
}

static lineal_status check_rows(const Regression *regression, NodeId penalty, lineal_error *error) {
    const Sample *sample = &regression->rows.sample;
    if (penalty)
        fitter_values(regression->groups.fitter, sample, penalty, regression->values);
    size_t first = SIZE_MAX;
    for (size_t row = 0; penalty && row < sample->rows; row++)
        if (regression->values[row] != 0 &&
            (first == SIZE_MAX || regression->rows.sources[row] < regression->rows.sources[first]))
            first = row;
    return first == SIZE_MAX
               ? LINEAL_OK
               : FAIL(
                     error, LINEAL_BAD_DATA,
                     "the formula has no value on %s: it divides by 0, or takes a root, logarithm, "
                     "power or arcsine of a number that has none",
                     regression_place(regression, first).text);
}

static lineal_status bind_formula(Regression *regression, Hints *hints, lineal_error *error) {
    const Formula *formula = regression->formula;
    Fitter *fitter = regression->groups.fitter;
    Expression *expression = &fitter->expression;
    NodeId root = *formula->equation.outputs, varying = 0, steady = 0;
    expression_import(expression, (Expression *)&formula->equation.expression, &root, 1);
    expression_rewrite(expression, &root, 1, fix_parameter, formula);
    find_penalties(expression, root, &varying, &steady);
    TRY(check_rows(regression, steady, error));
    hints_from_formula(hints, expression, root, formula->names.count);
    for (uint32_t i = 0; i < formula->names.count; i++)
        fitter_parameter(fitter, formula->starts[i], false);
    fitter->bounds = formula->bounds;
    return fitter_bind(fitter, &regression->rows.sample,
                       expression_apply(expression, LINEAL_ADD, root, varying))
               ? LINEAL_OK
               : FAIL(error, LINEAL_BAD_SETTING, "--formula: it is too long");
}

/* Returns how far any has moved, in its row's weight. The fitter's first column is the weighted
 * error, so the rows get the weight 1 for this. */
static double find_values(const Regression *regression) {
    const Groups *groups = &regression->groups;
    const Sample *sample = &regression->rows.sample;
    double *roots = (double *)sample->roots, *errors = regression->scratch, moved = 0;
    for (size_t row = 0; row < sample->rows; row++)
        roots[row] = 1;
    for (size_t group = 0; group < groups->count; group++) {
        groups_focus(groups, group);
        fitter_errors(groups->fitter, errors + groups->firsts[group]);
    }
    for (size_t row = 0; row < sample->rows; row++) {
        const double value = sample->targets[row] - errors[row];
        roots[row] = regression->rows.given[row] /
                     (regression->settings->loss == LOSS_RELATIVE ? fabs(value) + 1e-150 : 1);
        moved = MAX(moved, roots[row] * fabs(value - regression->values[row]));
        regression->values[row] = value;
    }
    return moved;
}

/* So many errors are 0 in a fit of absolute errors as it has parameters. */
double regression_robust_spread(const Regression *regression) {
    const Sample *sample = &regression->rows.sample;
    size_t count = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        regression->scratch[count] =
            sample->roots[row] * fabs(sample->targets[row] - regression->values[row]);
        count += regression->rows.given[row] > 0 && !isnan(regression->scratch[count]);
    }
    const size_t fitted =
        MIN(regression->groups.count * regression->formula->names.count, count / 2);
    return count
               ? number_select(regression->scratch, count, (count + fitted - 1) / 2) / normal_median
               : NAN;
}

/* By least squares under weights that follow the errors, until those settle. */
static void reweigh(Regression *regression) {
    const int64_t loss = regression->settings->loss;
    const Sample *sample = &regression->rows.sample;
    double *roots = (double *)sample->roots;
    bool settled = false;
    for (int round = 0; !settled && round < MOST_REWEIGHINGS; round++) {
        const double spread = regression_robust_spread(regression),
                     corner = spread * (loss == LOSS_HUBER ? huber_spreads : settled_share);
        if (!(spread > 0))
            return;
        for (size_t row = 0; loss != LOSS_RELATIVE && row < sample->rows; row++)
            roots[row] *= sqrt(
                corner /
                fmax(roots[row] * fabs(sample->targets[row] - regression->values[row]), corner));
        groups_refine(&regression->groups);
        /* Absolute errors near their least only slowly, and then by far less than it is sure. */
        settled =
            find_values(regression) <= spread * settled_share * (loss == LOSS_ABSOLUTE ? 100 : 1);
    }
    regression->groups.converged &= settled;
}

static lineal_status solve(Regression *regression, Hints *hints, lineal_error *error) {
    const Sample *sample = &regression->rows.sample;
    const int64_t loss = regression->settings->loss;
    Groups *groups = &regression->groups;
    TRY(bind_formula(regression, hints, error));
    for (size_t row = 0; loss == LOSS_RELATIVE && row < sample->rows; row++) {
        if (sample->targets[row] == 0)
            return FAIL(
                error, LINEAL_BAD_SETTING,
                "--loss relative: the target is 0 on %s, so no error is in proportion to it",
                regression_place(regression, row).text);
        ((double *)sample->roots)[row] /= fabs(sample->targets[row]);
    }
    const uint32_t count = regression->formula->names.count;
    for (size_t at = 0; regression->brief && at < groups->count * count; at++)
        groups->values[at] = regression->formula->starts[at % count];
    if (regression->brief)
        groups_refine(groups);
    else
        groups_fit(groups, hints, regression->formula->started,
                   (Random){(uint64_t)regression->settings->seed}, regression->scratch);
    for (size_t group = 0; group < groups->count; group++)
        if (!isfinite(groups->outcomes[group].squares))
            return FAIL(
                error, LINEAL_BAD_DATA,
                "no values of the parameters were found at which the formula has a value on "
                "%s and all rows with it; give some with --start",
                regression_place(regression, groups->firsts[group]).text);
    find_values(regression);
    if (loss != AUTO && loss != LOSS_SQUARED && !regression->brief)
        reweigh(regression);
    return LINEAL_OK;
}

lineal_status regression_solve(Regression *regression, size_t groups, lineal_error *error) {
    const Formula *formula = regression->formula;
    Region *region = &regression->region;
    Hints hints = {0};
    TRY(regression_take_rows(regression, groups, &hints, error));
    regression->groups =
        (Groups){fitter_open(NULL, &regression->settings->own,
                             NODES_FOR_SLOPES * formula->equation.expression.count + LEAST_NODES,
                             region, ANY_NODE),
                 groups,
                 regression->rows.firsts,
                 formula->shared,
                 region_take(region, ANY_NODE, groups * formula->names.count, sizeof(double)),
                 region_take(region, ANY_NODE, groups, sizeof(Outcome))};
    if (region->failed)
        return OUT_OF_MEMORY(error);
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    const lineal_status status = solve(regression, &hints, error);
    float_mode_swap(mode);
    return status;
}
