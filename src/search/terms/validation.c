/* Choosing from the front: each member is fitted to the search's rows and scored on the others. */
#include "search/terms/terms.h"

#include "exec/results.h"
#include "model/scorer.h"

typedef struct {
    const Search *search;
    const Front *front;
    lineal_candidate *candidates;
    double criteria[SIZE_BANDS]; /* what the search minimises, on the validation rows */
} Validation;

static lineal_score score_outputs(const Fitter *fitter, const Columns *columns, int64_t loss,
                                  uint32_t classes) {
    Scorer scorer = {loss, classes};
    float outputs[MOST_READOUT_CLASSES] = {0};
    for (size_t row = 0; row < columns->rows; row++) {
        for (uint32_t output = 0; output < MAX(classes, 1); output++)
            outputs[output] = fitter->outputs[output * columns->rows + row];
        scorer_add(&scorer, outputs, column_targets(columns)[row],
                   columns->weights ? columns->weights[row] : 1);
    }
    return scorer_result(&scorer);
}

static double validate(const Validation *validation, const Worker *worker, uint32_t index) {
    const TermSearch *state = validation->search->state;
    const Fitter *fitter = &state->fitters[worker->index];
    const Scoring *scoring = fitter->scoring;
    const FrontEntry *entry = front_member(validation->front, index);
    const Columns *columns = &state->validation_columns[worker->index];
    Columns searched = *engine_columns(validation->search->engine, worker->index);
    searched.rows = MIN(searched.rows, MOST_FITTED_ROWS);
    fitter_fit(fitter, &searched, (Job){entry->code, entry->length}, validation_effort);
    fitter_apply(fitter, columns, (Job){entry->code, entry->length});
    lineal_score *score = &validation->candidates[index].validation;
    *score = score_outputs(fitter, columns, scoring->loss, scoring->classes);
    double criterion = score->not_finite ? INFINITY : score->loss;
    if (scoring->loss == LOSS_ERROR_RATE || scoring->loss == LOSS_BALANCED)
        criterion += loss_mix(scoring->loss).log *
                     score_outputs(fitter, columns, LOSS_LOG, scoring->classes).loss;
    score->loss = loss_for_user(validation->search, score->loss);
    return criterion;
}

static void validate_share(Worker *worker, void *context) {
    Validation *validation = context;
    for (uint32_t index = worker->index; index < validation->front->count;
         index += pool_active(worker->pool))
        validation->criteria[index] = validate(validation, worker, index);
}

size_t terms_choose(const Search *search, const Front *front, lineal_candidate *candidates) {
    Validation validation = {search, front, candidates};
    for (uint32_t index = 0; index < front->count; index++)
        validation.criteria[index] = front_member(front, index)->loss;
    if (search->validation_rows) { /* outside the accounts, which are those of the generations */
        Pool *pool = engine_pool(search->engine);
        causal_profiler *profiler = pool_profiler(pool);
        pool_use_profiler(pool, NULL);
        pool_run(pool, validate_share, &validation);
        pool_use_profiler(pool, profiler);
    }
    const double size_cost = search->table->classes
                                 ? class_size_cost * engine_settings(search->engine)->parsimony /
                                       (double)engine_columns(search->engine, 0)->rows
                                 : 0;
    /* A few validation rows alone would choose by luck, so the search's loss counts as much. */
    size_t chosen = 0;
    double best = INFINITY;
    for (uint32_t index = 0; index < front->count; index++) {
        const FrontEntry *entry = front_member(front, index);
        const double fitness = (validation.criteria[index] + entry->loss + search->loss_floor) *
                                   size_penalty(search, entry->size) +
                               size_cost * entry->size;
        chosen = fitness < best ? index : chosen;
        best = fmin(best, fitness);
    }
    return chosen;
}
