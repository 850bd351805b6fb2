/* Adding up a loss and a score. */
#include "model/scorer.h"

#include "exec/results.h"

Scorer scorer_for(int64_t loss, const lineal_table *columns) {
    return (Scorer){loss, columns->classes, huber_threshold(columns)};
}

static void drain(Scorer *scorer) {
    double sum = 0;
    for (int lane = 0; lane < LOSS_LANES; lane++)
        sum += scorer->lanes[lane];
    scorer->sum += sum;
    memset(scorer->lanes, 0, sizeof scorer->lanes);
}

static double add_number(Scorer *scorer, double output, double target, double weight) {
    double error = output - target, step = target - scorer->mean;
    scorer->squared_errors += weight * error * error;
    scorer->mean += weight * step / scorer->total;
    scorer->spread += weight * step * (target - scorer->mean);
    return regression_loss(scorer->loss, scorer->threshold, output, target);
}

uint32_t winning_class(const double *outputs, uint32_t classes) {
    uint32_t best = 0;
    for (uint32_t k = 1; k < classes; k++)
        best =
            outputs[k] > outputs[best] || (isnan(outputs[best]) && !isnan(outputs[k])) ? k : best;
    return best;
}

static double add_class(Scorer *scorer, const double *outputs, float target, double weight) {
    const size_t label = (size_t)(target - NO_CLASS),
                 winner = winning_class(outputs, scorer->classes);
    const bool wrong = winner + 1 != label;
    scorer->members[label] += weight;
    scorer->wrong[label] += weight * wrong;
    float behind[LINEAL_MAX_REGISTERS];
    for (uint32_t k = 0; scorer->loss == LOSS_LOG && k < scorer->classes; k++)
        behind[k] = (float)(outputs[k] - outputs[winner]);
    return scorer->loss == LOSS_LOG ? class_loss(LOSS_LOG, behind, scorer->classes, target) : wrong;
}

void scorer_add(Scorer *scorer, const double *outputs, double target, double weight) {
    bool finite = true;
    for (uint32_t output = 0; output < MAX(scorer->classes, 1); output++)
        finite = finite && isfinite(outputs[output]);
    scorer->not_finite += !finite;
    if (isnan(target))
        return;
    scorer->total += weight;
    scorer->lanes[scorer->rows % LOSS_LANES] +=
        weight * (scorer->classes ? add_class(scorer, outputs, (float)target, weight)
                                  : add_number(scorer, *outputs, target, weight));
    if (++scorer->rows % SEGMENT_ROWS == 0)
        drain(scorer);
}

lineal_score scorer_result(Scorer *scorer) {
    drain(scorer);
    double rows = scorer->total, wrong = 0, rates = 0, present = 0;
    for (uint32_t label = 0; label <= scorer->classes; label++) {
        wrong += scorer->wrong[label];
        rates += scorer->members[label] > 0 ? scorer->wrong[label] / scorer->members[label] : 0;
        present += scorer->members[label] > 0;
    }
    double loss = scorer->loss == LOSS_BALANCED ? rates / present : scorer->sum / rows;
    double score = scorer->classes ? 1 - (scorer->loss == LOSS_BALANCED ? loss : wrong / rows)
                   : scorer->spread > 0
                       ? 1 - finite_or_worst(scorer->squared_errors) / scorer->spread
                       : scorer->squared_errors == 0;
    if (!scorer->rows)
        return (lineal_score){0, NAN, NAN, scorer->not_finite};
    return (lineal_score){scorer->rows, finite_or_worst(loss), score, scorer->not_finite};
}
