/* Intervals around a model's predictions: what the covariances of its constants bring about, and
 * for a new measurement its own noise. */
#include "model/model.h"

#include "base/distributions.h"
#include "base/error.h"

/* The derivatives of a node take so many more at most. */
enum { NODES_FOR_SLOPES = 96 };

typedef struct {
    const Estimates *estimates;
    const lineal_table *table;
    double quantile;
    bool with_noise;
    double *lows, *highs;
} Bounding;

/* The outputs are the value, and its slope by each parameter. */
static void bound_row(const void *context, size_t row, const double *outputs) {
    const Bounding *bounding = context;
    const Estimates *own = bounding->estimates;
    const lineal_table *table = bounding->table;
    const size_t count = own->names.count;
    const double *covariances = own->covariances + table_group(table, row) * count * count,
                 *slopes = outputs + 1, unit = isinf(own->level) ? 1 : fabs(*outputs) + own->level,
                 weight = table->weights ? table_given_weight(table, row) : own->usual_weight;
    double variance = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            variance += slopes[i] * covariances[i * count + j] * slopes[j];
    variance = variance < 0 ? 0 : variance;
    variance += bounding->with_noise ? own->variance * unit * unit / weight : 0;
    bounding->lows[row] = *outputs - bounding->quantile * sqrt(variance);
    bounding->highs[row] = *outputs + bounding->quantile * sqrt(variance);
}

static bool add_slopes(Equation *equation, const lineal_model *model) {
    const Estimates *estimates = &model->estimates;
    const uint32_t features = model->columns->features;
    Expression *expression = &equation->expression;
    if (!equation_copy(equation, &estimates->formula,
                       NODES_FOR_SLOPES * (size_t)estimates->formula.expression.count))
        return false;
    expression_rewrite(expression, equation->outputs, 1, feature_to_parameter, &features);
    expression_derive(expression, *equation->outputs, expression_constant(expression, 1),
                      equation->outputs + 1, estimates->names.count);
    equation->width += estimates->names.count;
    expression_rewrite(expression, equation->outputs, equation->width, parameter_to_feature,
                       &features);
    return !expression->full;
}

lineal_status lineal_model_intervals(const lineal_model *model, const lineal_table *table,
                                     double level, bool with_noise, double *lows, double *highs,
                                     lineal_error *error) {
    REQUIRE(model, error);
    REQUIRE(table, error);
    REQUIRE(lows, error);
    REQUIRE(highs, error);
    TRY(model_check_table(model, table, false, error));
    const Estimates *estimates = &model->estimates;
    if (!(level > 0 && level < 1))
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--interval: cannot use %g; it takes a share between 0 and 1, such as 0.95",
                    level);
    if (model->columns->classes)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--interval: this model predicts a class; see --probabilities");
    if (!estimates->groups)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--interval: this formula was saved without the errors of its constants, as "
                    "other members of a front are; 'lineal fit DATA --from MODEL' gives it them");
    Equation equation;
    const Bounding bounding = {estimates,  table, student_quantile(level, estimates->freedom),
                               with_noise, lows,  highs};
    const bool made =
        add_slopes(&equation, model) && model_apply(model, &equation, table, bound_row, &bounding);
    equation_clear(&equation);
    return made ? LINEAL_OK : OUT_OF_MEMORY(error);
}
