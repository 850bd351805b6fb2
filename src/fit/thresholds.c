/* Fitting the thresholds of conditions, by trying every gap between the rows. */
#include "fit/thresholds.h"

#include "base/number.h"
#include <float.h>

enum { MOST_CONDITIONS = 4 };

typedef struct {
    double value; /* of what is compared */
    double gain;  /* in the sum of squares, if the row is below the threshold */
} Row;

double simplest_between(double low, double high) {
    double middle = low < 0 && high > 0 ? 0 : NAN;
    for (int digits = 1; !(low < middle && middle < high) && digits <= DBL_DECIMAL_DIG; digits++)
        middle = number_round((low + high) / 2, digits);
    return middle;
}

static NodeId fit_threshold(Fitter *fitter, const Sample *sample, NodeId root, NodeId id,
                            double *scratch) {
    Expression *expression = &fitter->expression;
    Node node = expression->nodes[id];
    double *compared = scratch, *sides[] = {scratch + sample->rows, scratch + 2 * sample->rows};
    Row *rows = (Row *)(scratch + 3 * sample->rows);
    fitter_values(fitter, sample, *node.operands, compared);
    for (int side = 0; side < 2; side++)
        fitter_values(fitter, sample,
                      expression_replace(expression, root, id, node.operands[2 + side]),
                      sides[side != (node.op == LINEAL_IF_GREATER)]);
    size_t count = 0;
    for (size_t i = 0; i < sample->rows; i++) {
        const double below = sample->roots[i] * (sample->targets[i] - sides[0][i]),
                     above = sample->roots[i] * (sample->targets[i] - sides[1][i]);
        rows[count] = (Row){compared[i], above * above - below * below};
        count += sample->roots[i] > 0 && isfinite(compared[i]) && !isnan(rows[count].gain);
    }
    number_sort(rows, count, sizeof *rows);
    fitter->work += 200 * (double)count;
    double gain = 0, most = -INFINITY;
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if ((gain += rows[i - 1].gain) > most && rows[i - 1].value < rows[i].value) {
            most = gain;
            best = i;
        }
    if (!best)
        return root;
    node.operands[1] =
        expression_constant(expression, simplest_between(rows[best - 1].value, rows[best].value));
    return expression_replace(expression, root, id, expression_make(expression, node));
}

/* Number `index` of those with a constant threshold, or 0. */
static NodeId find_condition(Expression *expression, NodeId root, uint32_t index) {
    const NodeList order = expression_order(expression, &root, 1);
    EACH_NODE (id, order)
        if (is_condition(expression->nodes[id].op) &&
            is_constant(expression, expression->nodes[id].operands[1]) && !index--)
            return id;
    return 0;
}

NodeId fit_thresholds(Fitter *fitter, const Sample *sample, NodeId root, double *scratch) {
    NodeId id;
    for (uint32_t index = 0;
         index < MOST_CONDITIONS && (id = find_condition(&fitter->expression, root, index));
         index++)
        root = fit_threshold(fitter, sample, root, id, scratch);
    return root;
}
