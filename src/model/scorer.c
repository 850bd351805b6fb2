/* Adding up a loss and a score. */
#include "model/scorer.h"

#include "exec/results.h"

Scorer scorer_for(int64_t loss, const lineal_table *columns) {
    return (Scorer){loss, columns->classes, huber_threshold(columns),
                    columns->info[columns->features].offset};
}

static void drain(Scorer *scorer) {
    double sum = 0;
    for (int lane = 0; lane < LOSS_LANES; lane++)
        sum += scorer->lanes[lane];
    scorer->sum += sum;
    memset(scorer->lanes, 0, sizeof scorer->lanes);
}

static double add_number(Scorer *scorer, float output, double target, double weight) {
    double error = output - target, step = target - scorer->mean;
    scorer->squared_errors += weight * error * error;
    scorer->mean += weight * step / scorer->total;
    scorer->spread += weight * step * (target - scorer->mean);
    const double offset = scorer->loss == LOSS_RELATIVE ? scorer->offset : 0;
    return regression_loss(scorer->loss, scorer->threshold, output + offset, target + offset);
}

static double add_class(Scorer *scorer, const float *outputs, float target, double weight) {
    size_t label = (size_t)(target - NO_CLASS);
    scorer->members[label] += weight;
    scorer->wrong[label] += weight * class_loss(LOSS_ERROR_RATE, outputs, scorer->classes, target);
    return class_loss(scorer->loss, outputs, scorer->classes, target);
}

void scorer_add(Scorer *scorer, const float *outputs, double target, double weight) {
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
