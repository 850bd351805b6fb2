/* Trying a long formula between the rows. Terms that cancel or stay small on every row can be huge
 * where one feature takes another of its values, and no row speaks for that. */
#include "search/choice/choice.h"

#include "base/number.h"
#include <float.h>

/* A feature is swept across its range from so many rows, in so many steps. */
enum { SWEPT_ROWS = 256, SWEEP_STEPS = 8 };

/* The targets' range, and its width again on either side. */
static Interval plausible_values(const Search *search) {
    const Interval range = interval_of_column(&search->table->info[search->table->features]);
    return (Interval){2 * range.least - range.most, 2 * range.most - range.least};
}

/* `root` has its first parameter in the place of the feature. */
static bool leaves(Fitter *fitter, const Sample *sample, NodeId root, Interval range,
                   Interval plausible) {
    const Evaluation *evaluation = &fitter->evaluation;
    bool left = false;
    fitter_bind_columns(fitter, sample, &root, 1);
    for (int step = 0; step <= SWEEP_STEPS && !left; step++) {
        evaluation_set_parameter(evaluation, 0,
                                 range.least + (range.most - range.least) * step / SWEEP_STEPS);
        for (size_t first = 0; first < sample->rows; first += evaluation->block_rows) {
            const size_t rows = MIN(sample->rows - first, evaluation->block_rows);
            evaluation_run(evaluation, 0, evaluation->count, first, rows);
            for (const double *value = *fitter->columns; value < *fitter->columns + rows; value++)
                left |= *value < plausible.least || *value > plausible.most;
        }
    }
    return left;
}

static NodeId with_parameter(Expression *expression, Node node, const void *feature) {
    return node.op == NODE_FEATURE && node.index == *(const uint32_t *)feature
               ? expression_leaf(expression, NODE_PARAMETER, 0)
               : expression_make(expression, node);
}

bool formula_strays(const Search *search, const Tools *tools, NodeId root) {
    const View *view = &problem_of(search)->raw;
    const Sample sample = sample_part(&view->sample, 0, MIN(view->sample.rows, SWEPT_ROWS), NULL);
    Expression *expression = &tools->fitter->expression;
    const uint32_t mark = expression->count;
    bool strays = false;
    for (NodeId id = 0; id < root && !strays; id++) {
        if (expression->nodes[id].op != NODE_FEATURE ||
            expression->nodes[id].index >= search->table->features)
            continue;
        const uint32_t feature = expression->nodes[id].index;
        NodeId swept = root;
        expression_rewrite(expression, &swept, 1, with_parameter, &feature);
        strays =
            swept != root && !expression->full &&
            leaves(tools->fitter, &sample, swept, view->ranges[feature], plausible_values(search));
        expression_truncate(expression, mark);
    }
    return strays;
}

/* With the fewest digits that leave it within a tenth of the interval's width. */
static NodeId bound_near(Expression *expression, double value, Interval plausible) {
    int digits = 1;
    while (fabs(number_round(value, digits) - value) > (plausible.most - plausible.least) / 10 &&
           digits < DBL_DECIMAL_DIG)
        digits++;
    return expression_constant(expression, number_round(value, digits));
}

NodeId with_bounds(const Search *search, Expression *expression, NodeId root) {
    const Interval plausible = plausible_values(search);
    root = expression_apply(expression, LINEAL_MAX, root,
                            bound_near(expression, plausible.least, plausible));
    return expression_apply(expression, LINEAL_MIN, root,
                            bound_near(expression, plausible.most, plausible));
}
