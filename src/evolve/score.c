/* The loss and score of a run's best program on a table. */
#include "evolve/run.h"

#include "base/error.h"
#include <lineal/evaluator.h>
#include <math.h>

static double target_variance(const lineal_table *table) {
    const float *targets = table_targets(table);
    double mean = 0, squares = 0;
    for (size_t row = 0; row < table->rows; row++)
        mean += targets[row];
    mean /= (double)table->rows;
    for (size_t row = 0; row < table->rows; row++)
        squares += (targets[row] - mean) * (targets[row] - mean);
    return squares / (double)table->rows;
}

static lineal_status loss_on(const lineal_run *run, const lineal_table *table, int64_t kind,
                             double *loss, lineal_error *error) {
    if (table == run->table && kind == run->engine.scoring.loss) {
        *loss = run->progress.best_loss;
        return LINEAL_OK;
    }
    lineal_settings settings = run->engine.settings;
    settings.loss = kind;
    settings.threads = 1;
    settings.cache = settings.memo = settings.pin = OFF;
    lineal_evaluator *evaluator;
    lineal_status status = lineal_evaluator_create(table, &settings, &evaluator, error);
    if (!status)
        status =
            lineal_evaluate(evaluator, run->progress.best, (size_t[]){0, run->progress.best_length},
                            1, NULL, loss, NULL, NULL, error);
    lineal_evaluator_destroy(evaluator);
    return status;
}

lineal_status lineal_run_score(const lineal_run *run, const lineal_table *table,
                               lineal_score *score, lineal_error *error) {
    if (!run->progress.best)
        return FAIL(error, LINEAL_BAD_SETTING, "the run has no finished generation to score");
    if (table->features != run->table->features || table->classes != run->table->classes)
        return FAIL(error, LINEAL_BAD_DATA, "the table's features or classes are not the run's");
    score->rows = table->rows;
    lineal_status status = loss_on(run, table, run->engine.scoring.loss, &score->loss, error);
    if (status)
        return status;
    double squared = score->loss;
    if (run->engine.scoring.loss == LOSS_ABSOLUTE)
        status = loss_on(run, table, LOSS_SQUARED, &squared, error);
    double variance = table->classes ? 1 : target_variance(table);
    score->score = variance > 0 ? 1 - squared / variance : NAN;
    return status;
}
