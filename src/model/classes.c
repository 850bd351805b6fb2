/* How well a model tells each class from the others. */
#include "model/classes.h"

#include "base/error.h"
#include "base/number.h"
#include <float.h>

typedef struct {
    double score, within, outside; /* one of the last two is the row's weight */
} Ranked;

/* The logarithm of the class's odds, which keeps rows apart whose probabilities round to 1. */
static double log_odds(const lineal_model *model, const float *outputs, size_t label) {
    const size_t classes = model->columns->classes;
    double scores[LINEAL_MAX_REGISTERS], best = -INFINITY, sum = 0;
    const bool has_shares = model_has_class_shares(model);
    for (size_t k = 0; k < classes; k++) {
        scores[k] = fminf(fmaxf(outputs[k], -FLT_MAX), FLT_MAX) +
                    (has_shares ? log(model->class_shares[k] + DBL_MIN) : 0);
        best = k != label && scores[k] > best ? scores[k] : best;
    }
    for (size_t k = 0; k < classes; k++)
        sum += k == label ? 0 : exp(scores[k] - best);
    return classes > 1 ? scores[label] - best - log(sum) : 0;
}

/* Mann and Whitney's statistic. A tie counts half. */
static double area_under_curve(Ranked *rows, size_t count) {
    qsort(rows, count, sizeof *rows, number_compare);
    double area = 0, within = 0, below = 0;
    for (size_t first = 0, end; first < count; first = end) {
        Ranked tied = {0};
        for (end = first; end < count && (end == first || rows[end].score == rows[first].score);
             end++) {
            tied.within += rows[end].within;
            tied.outside += rows[end].outside;
        }
        area += tied.within * (below + tied.outside / 2);
        within += tied.within;
        below += tied.outside;
    }
    return area / (within * below);
}

static ClassScore score_class(const lineal_model *model, const lineal_table *table, size_t label,
                              const double *predictions, const float *outputs, Ranked *ranked) {
    double right = 0, members = 0, named = 0;
    size_t rows = 0, count = 0;
    for (size_t row = 0; row < table->rows; row++) {
        const float target = table_targets(table)[row];
        if (isnan(target))
            continue;
        const double weight = table_weight(table, row);
        const bool is = target == (float)label, is_named = predictions[row] == (double)label;
        rows += is;
        members += is * weight;
        named += is_named * weight;
        right += (is && is_named) * weight;
        ranked[count++] = (Ranked){log_odds(model, outputs + row * table->classes, label),
                                   is * weight, !is * weight};
    }
    return (ClassScore){rows, right / members, right / named, area_under_curve(ranked, count)};
}

static void score_all(const lineal_model *model, const lineal_table *table, ClassScores *scores,
                      const double *predictions, const float *outputs, Ranked *ranked) {
    const size_t classes = table->classes;
    for (size_t row = 0; row < table->rows; row++) {
        const float target = table_targets(table)[row];
        if (isnan(target))
            continue;
        scores->confusion[(target < 0 ? classes : (size_t)target) * classes +
                          (size_t)predictions[row]]++;
        scores->count = classes;
    }
    double sum = 0, known = 0;
    for (size_t label = 0; label < scores->count; label++) {
        const double auc =
            (scores->at[label] = score_class(model, table, label, predictions, outputs, ranked))
                .auc;
        sum += isnan(auc) ? 0 : auc;
        known += !isnan(auc);
    }
    scores->auc = sum / known;
}

lineal_status model_score_classes(const lineal_model *model, const lineal_table *table,
                                  ClassScores *scores, lineal_error *error) {
    const size_t classes = table->classes;
    *scores = (ClassScores){0};
    if (!classes)
        return LINEAL_OK;
    scores->at = calloc(classes, sizeof *scores->at);
    scores->confusion = calloc((classes + 1) * classes, sizeof *scores->confusion);
    double *predictions = calloc(table->rows, sizeof *predictions);
    float *outputs = calloc(table->rows, classes * sizeof *outputs);
    Ranked *ranked = calloc(table->rows, sizeof *ranked);
    const lineal_status status =
        scores->at && scores->confusion && predictions && outputs && ranked
            ? lineal_model_predict(model, table, predictions, outputs, NULL, error)
            : OUT_OF_MEMORY(error);
    if (!status)
        score_all(model, table, scores, predictions, outputs, ranked);
    free(predictions);
    free(outputs);
    free(ranked);
    return status;
}

void class_scores_clear(ClassScores *scores) {
    free(scores->at);
    free(scores->confusion);
}
