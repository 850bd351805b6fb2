/* What the user knows of the law beside its rows: its units, and the columns that it only rises or
 * only falls with. */
#include "search/problem/problem.h"

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "exec/scalar/math.h"
#include "expression/algebra.h"
#include "search/tunables.h"

/* Passes over its nodes that a proof may take: of a program in the search, and of a model. */
enum { SEARCH_PASSES = 200, MODEL_PASSES = 20000 };

static lineal_status read_trend(Problem *problem, const lineal_table *table, const char *flag,
                                const char *list, int8_t sign, lineal_error *error) {
    char copy[SETTING_TEXT_SIZE], *rest = copy, *name, *value;
    snprintf(copy, sizeof copy, "%s", list);
    while (next_pair(&rest, &name, &value)) {
        size_t feature = 0;
        TRY(table_find_column(table, flag, PHRASE(value ? "%s=%s" : "%s", name, value).text,
                              &feature, error));
        if (feature == table->features || problem->trends[feature] == -sign)
            return FAIL(error, LINEAL_BAD_SETTING, "%s: '%s' is %s", flag, table->names[feature],
                        feature == table->features ? "the target" : "named in --increasing too");
        problem->trends[feature] = sign;
        problem->has_trends = true;
    }
    return LINEAL_OK;
}

lineal_status problem_read_constraints(Problem *problem, const lineal_table *table,
                                       const lineal_settings *settings, lineal_error *error) {
    if (!(problem->trends = region_take(&problem->region, ANY_NODE, table->features, 1)))
        return OUT_OF_MEMORY(error);
    TRY(read_trend(problem, table, "--increasing", settings->increasing, 1, error));
    TRY(read_trend(problem, table, "--decreasing", settings->decreasing, -1, error));
    return column_units_read(&problem->units, table, settings->units, error);
}

static bool keeps_trends(const Problem *problem, const Tools *tools, const View *view, NodeId root,
                         int passes) {
    if (!problem->has_trends)
        return true;
    const Domain domain = tools_domain(tools, view, &root, 1);
    Monotony claim = {.slopes = domain.values + tools->fitter->expression.capacity};
    EACH_NODE (id, domain.order) {
        claim.feature = domain.nodes[id].index;
        claim.sign = domain.nodes[id].op == NODE_FEATURE ? problem->trends[claim.feature] : 0;
        if (claim.sign != 0 && !domain_is_monotone(&domain, &claim, passes))
            return false;
    }
    return !tools->fitter->expression.full;
}

static UnitCheck unit_check(const Problem *problem, const Tools *tools) {
    return (UnitCheck){&problem->units.system, problem->units.columns,
                       tools->fitter->expression.nodes, tools->measures};
}

bool keeps_units(const Problem *problem, const Tools *tools, NodeId root) {
    const UnitCheck check = unit_check(problem, tools);
    return !check.features ||
           units_agree(&check, expression_order(&tools->fitter->expression, &root, 1),
                       &check.features[problem->scaled->features]);
}

bool keeps_constraints(const Problem *problem, const Tools *tools, NodeId root) {
    return keeps_units(problem, tools, root) &&
           keeps_trends(problem, tools, &problem->raw, root, MODEL_PASSES);
}

bool readout_keeps_trends(const void *context, uint32_t worker, Program program,
                          const double *weights) {
    const Search *search = context;
    const Problem *problem = problem_of(search);
    const Tools *tools = &problem->tools[worker];
    Expression *expression = tools_begin(tools, &problem->centred);
    Terms blocks;
    NodeId terms[MOST_TERMS], root = 0;
    terms_split(&blocks, search->language.outputs, program);
    terms_read(search, expression, program, terms, NULL, NULL);
    for (uint32_t i = 0; i < blocks.count; i++)
        if (weights[blocks.present[i]] != 0)
            root = expression_apply(
                expression, LINEAL_ADD, root,
                expression_times(expression, weights[blocks.present[i]], terms[i]));
    return keeps_trends(problem, tools, &problem->centred, root, SEARCH_PASSES);
}

NodeId divide_logarithms(const Problem *problem, const Tools *tools, const View *view,
                         NodeId root) {
    Expression *expression = &tools->fitter->expression;
    if (keeps_units(problem, tools, root))
        return root;
    const Domain domain = tools_domain(tools, view, &root, 1);
    const UnitCheck check = unit_check(problem, tools);
    domain_is_plainly_regular(&domain);
    EACH_NODE (id, domain.order) {
        const Node node = expression_mapped(expression, id);
        expression->images[id] = expression_make(expression, node);
        if (units_agree(&check, (NodeList){at_id, at_id + 1}, NULL) || node.op != LINEAL_LOG)
            continue;
        const Interval range = domain.values[*domain.nodes[id].operands];
        const double largest = number_round(fmax(fabs(range.least), fabs(range.most)), 1),
                     divisor = isnormal(largest) && largest != 1 ? largest : 2;
        const NodeId ratio = expression_apply(expression, LINEAL_DIV, *node.operands,
                                              expression_constant(expression, divisor));
        expression->images[id] = expression_apply(
            expression, LINEAL_ADD, expression_apply(expression, LINEAL_LOG, ratio, 0),
            expression_constant(expression, precise_log(divisor)));
    }
    return expression_simplify_outside(expression, expression->images[root]);
}

/* Finds the exponents by least squares, with a row for each dimension. A feature that earlier ones
 * could stand in for gets none. */
NodeId product_of_units(const Problem *problem, Fitter *fitter, const uint32_t *features,
                        uint32_t count, size_t column) {
    const ColumnUnits *units = &problem->units;
    float dimensions[MOST_WALK_FEATURES + 1][DIMENSIONS];
    LeastSquares *system = &fitter->system;
    least_squares_begin(system, count);
    for (uint32_t i = 0; i <= count; i++) {
        unit_dimensions(&units->system, &units->columns[i < count ? features[i] : column],
                        dimensions[i]);
        for (uint32_t j = 0; j <= i; j++)
            for (size_t k = 0; k + 1 < DIMENSIONS; k++) /* the coefficient makes up for scales */
                normal_row(system, i)[j] += dimensions[i][k] * dimensions[j][k];
    }
    double exponents[MOST_WALK_FEATURES];
    least_squares_factor(system, NULL, 1e-6);
    if (least_squares_solution(system, exponents) < normal_row(system, count)[count] - 1e-6)
        return 0;
    Expression *expression = &fitter->expression;
    NodeId product = expression_constant(expression, 1);
    for (uint32_t i = 0; i < count; i++)
        product = expression_apply(
            expression, LINEAL_MUL, product,
            expression_power(expression, expression_leaf(expression, NODE_FEATURE, features[i]),
                             rint(12 * exponents[i]) / 12));
    return product;
}
