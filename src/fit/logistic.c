/* Logistic regression by Nesterov's method. */
#include "fit/logistic.h"

#include <string.h>

static void descend(const Logistic *fit, float momentum) {
    const Algebra *algebra = fit->algebra;
    const Block scores = fit->scores;
    const size_t count = fit->basis.count;
    float biases[MOST_READOUT_CLASSES], *slopes = fit->slopes;
    for (size_t i = 0; i < scores.count; i++) {
        algebra->combine(column_of(scores, i), NULL, fit->basis, fit->lookahead + i * (count + 1));
        biases[i] = fit->lookahead[i * (count + 1) + count];
    }
    algebra->judge(fit->scratch, scores, biases, fit->targets, fit->roots, loss_mix(LOSS_LOG));
    for (size_t i = 0; i < scores.count; i++) {
        float *estimate = fit->estimate + i * (count + 1),
              *ahead = fit->lookahead + i * (count + 1);
        algebra->dots(slopes, column_of(scores, i), fit->basis);
        for (size_t k = 0; k < count; k++)
            slopes[k] = slopes[k] * fit->inverse_squares[k] + ahead[k] * fit->decays[k];
        algebra->dots(slopes + count, fit->roots, (Block){column_of(scores, i), 0, scores.rows, 1});
        slopes[count] /= fit->total;
        for (size_t k = 0; k <= count; k++) {
            const float next = ahead[k] - logistic_step * slopes[k];
            ahead[k] = next + momentum * (next - estimate[k]);
            estimate[k] = next;
        }
    }
}

void logistic_descend(const Logistic *logistic, int steps) {
    memcpy(logistic->lookahead, logistic->estimate,
           sizeof(float) * logistic->scores.count * (logistic->basis.count + 1));
    for (int step = 0; step < steps; step++)
        descend(logistic, (float)step / (float)(step + 3));
}
