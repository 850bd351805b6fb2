/* A formula in named parameters, from a user's text or from a model. */
#include "regression/regression.h"

#include "base/error.h"

/* A byte of text makes so many nodes at most, and the passes over a formula copy it a few times. */
enum { NODES_PER_BYTE = 16, COPIES = 8 };

static bool begin(Formula *formula, size_t nodes) {
    *formula = (Formula){0};
    for (size_t i = 0; i < MOST_ESTIMATED; i++)
        formula->bounds[i] = EVERY_NUMBER;
    return equation_open(&formula->equation, 1, COPIES * nodes + MOST_ESTIMATED);
}

lineal_status formula_parse(Formula *formula, const char *text, const lineal_table *table,
                            const Extensions *own, lineal_error *error) {
    const size_t length = strlen(text),
                 skipped = length_of_target(text, length, table->names[table->features]);
    if (!begin(formula, NODES_PER_BYTE * MIN(length + 1, SETTING_TEXT_SIZE)))
        return OUT_OF_MEMORY(error);
    const Vocabulary vocabulary = {(const char *const *)table->names, table->features, own,
                                   &formula->names};
    TRY_WITHIN(expression_parse(&formula->equation.expression, text + skipped, length - skipped,
                                &vocabulary, formula->equation.outputs, error),
               error, "--formula '%.80s': ", text);
    return LINEAL_OK;
}

typedef struct {
    const lineal_table *from, *to;
    lineal_status *status;
    lineal_error *error;
} Matching;

static NodeId match_feature(Expression *expression, Node node, const void *context) {
    const Matching *matching = context;
    if (node.op != NODE_FEATURE)
        return expression_make(expression, node);
    size_t feature = node.index;
    const char *name = matching->from->names[feature];
    if (!*matching->status &&
        (feature >= matching->to->features || strcmp(matching->to->names[feature], name) != 0))
        *matching->status =
            table_find_column(matching->to, "--from", name, &feature, matching->error);
    if (!*matching->status && feature == matching->to->features)
        *matching->status = FAIL(matching->error, LINEAL_BAD_SETTING,
                                 "--from: the model reads '%s', which is the target here", name);
    return expression_leaf(expression, NODE_FEATURE, feature);
}

/* A model's estimates have its formula in parameters already. Those that stand for plain values go
 * back to them, unless they are wanted. */
typedef struct {
    const Estimates *estimates;
    uint32_t features, kept;
} Keeping;

static NodeId keep_parameter(Expression *expression, Node node, const void *context) {
    const Keeping *keeping = context;
    if (node.op != NODE_FEATURE)
        return expression_settle(expression, node);
    return node.index >= keeping->features + keeping->kept
               ? expression_constant(expression,
                                     keeping->estimates->values[node.index - keeping->features])
               : feature_to_parameter(expression, node, &keeping->features);
}

static lineal_status from_estimates(Formula *formula, const lineal_model *model,
                                    const Estimates *estimates, bool rounded,
                                    const lineal_table *table, lineal_error *error) {
    const uint32_t written = estimates->names.count - estimates->rounded;
    const Keeping keeping = {estimates, model->columns->features,
                             rounded || !written ? estimates->names.count : written};
    Equation copy;
    const bool made = equation_copy(&copy, &estimates->formula, 0) &&
                      begin(formula, estimates->formula.expression.count);
    Expression *expression = &formula->equation.expression;
    NodeId *root = formula->equation.outputs;
    if (made) {
        *root = *copy.outputs;
        expression_import(expression, &copy.expression, root, 1);
    }
    equation_clear(&copy);
    if (!made)
        return OUT_OF_MEMORY(error);
    lineal_status status = LINEAL_OK;
    expression_rewrite(expression, root, 1, keep_parameter, &keeping);
    expression_rewrite(expression, root, 1, match_feature,
                       &(Matching){model->columns, table, &status, error});
    formula->names = estimates->names;
    formula->names.count = keeping.kept;
    memcpy(formula->starts, estimates->values, keeping.kept * sizeof(double));
    formula->started = ~(ParameterSet)0;
    return status;
}

/* A model without estimates gets them on two rows of no data, which are enough to free its
 * constants.
 */
lineal_status formula_of_model(Formula *formula, const lineal_model *model, bool rounded,
                               const lineal_table *table, lineal_error *error) {
    formula->equation.expression.nodes = NULL;
    if (model->columns->classes)
        return FAIL(error, LINEAL_BAD_SETTING, "--from: that model predicts a class, not a number");
    if (model->estimates.groups)
        return from_estimates(formula, model, &model->estimates, rounded, table, error);
    lineal_model plain = *model;
    plain.loss = LOSS_SQUARED;
    plain.noise = NOISE_OF_LOSS;
    lineal_table *row = model_sweep(model, 0, (Interval){1, 2}, 0, 2);
    Estimates estimates = {0};
    lineal_status status =
        row ? model_estimate(&plain, row, &estimates, &(uint64_t){0}, error) : OUT_OF_MEMORY(error);
    if (!status && !estimates.groups)
        status =
            FAIL(error, LINEAL_BAD_SETTING,
                 "--from: that formula is 0, or has more than %d constants; --pick takes another",
                 MOST_ESTIMATED);
    if (!status)
        status = from_estimates(formula, model, &estimates, rounded, table, error);
    estimates_clear(&estimates);
    lineal_table_destroy(row);
    return status;
}
