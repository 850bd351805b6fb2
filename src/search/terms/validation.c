/* Choosing from the front: each member is fitted to the search's rows and scored on the others. */
#include "search/terms/terms.h"

#include "exec/results.h"
#include "model/scorer.h"

typedef struct {
    const Search *search;
    const Front *front;
    lineal_candidate *candidates; /* by member of the front */
    double criteria[SIZE_BANDS];  /* what the search minimises, on the validation rows */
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
    if (!columns->rows)
        return entry->loss;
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

/* A member that makes no model keeps the search's size, and fails again if it is asked for. */
static void validate_share(Worker *worker, void *context) {
    Validation *validation = context;
    for (uint32_t index = worker->index; index < validation->front->count;
         index += pool_active(worker->pool)) {
        const FrontEntry *entry = front_member(validation->front, index);
        lineal_model *model;
        validation->criteria[index] = validate(validation, worker, index);
        if (!terms_write_model(validation->search, worker->index,
                               (Program){entry->code, entry->length}, false, &model, NULL))
            validation->candidates[index].size = lineal_model_size(model);
        lineal_model_destroy(model);
    }
}

/* Later members have lower losses, so each is listed if its model is smaller than all of theirs. */
static void list_by_size(const Search *search, Listing *listing) {
    const uint32_t end = listing->count;
    size_t most = (size_t)engine_settings(search->engine)->max_size;
    uint32_t first = end;
    for (uint32_t index = end; index--;)
        if (listing->candidates[index].size <= most || (!index && first == end)) {
            most = listing->candidates[index].size - 1;
            listing->candidates[--first] = listing->candidates[index];
            listing->members[first] = index;
        }
    listing->count = end - first;
    memmove(listing->candidates, listing->candidates + first,
            listing->count * sizeof *listing->candidates);
    memmove(listing->members, listing->members + first, listing->count * sizeof *listing->members);
}

/* A few validation rows alone would choose by luck, so the search's loss counts as much. */
static uint32_t fittest(const Validation *validation, const Listing *listing) {
    const Search *search = validation->search;
    const double size_cost = search->table->classes
                                 ? class_size_cost * engine_settings(search->engine)->parsimony /
                                       (double)engine_columns(search->engine, 0)->rows
                                 : 0;
    uint32_t chosen = 0;
    double best = INFINITY;
    for (uint32_t index = 0; index < listing->count; index++) {
        const uint32_t member = listing->members[index];
        const FrontEntry *entry = front_member(validation->front, member);
        const double fitness = (validation->criteria[member] + entry->loss + search->loss_floor) *
                                   size_penalty(search, entry->size) +
                               size_cost * entry->size;
        chosen = fitness < best ? index : chosen;
        best = fmin(best, fitness);
    }
    return chosen;
}

/* A law leaves only noise, so the front is flat beyond it but for what luck gains. Returns the
 * smallest candidate that is so, or one that is exact, if it comes before `chosen`. */
static uint32_t start_of_plateau(const Validation *validation, const Listing *listing,
                                 uint32_t chosen) {
    const Search *search = validation->search;
    const double rows = (double)engine_columns(search->engine, 0)->rows;
    const double luck = lucky_rows * engine_settings(search->engine)->parsimony / rows;
    for (uint32_t index = 0; index < chosen && listing->candidates[index].size <= LARGEST_LAW;
         index++) {
        const double loss = front_member(validation->front, listing->members[index])->loss;
        bool flat = true;
        for (uint32_t later = index + 1; later < listing->count; later++) {
            const double added =
                (double)(listing->candidates[later].size - listing->candidates[index].size);
            flat &= loss <= search->loss_floor +
                                front_member(validation->front, listing->members[later])->loss *
                                    (1 + luck * (lucky_start + added));
        }
        if (flat)
            return index;
    }
    return chosen;
}

void terms_choose(const Search *search, const Front *front, Listing *listing) {
    Validation validation = {search, front, listing->candidates};
    Pool *pool = engine_pool(search->engine);
    causal_profiler *profiler = pool_profiler(pool);
    pool_use_profiler(pool, NULL); /* the accounts are those of the generations */
    pool_run(pool, validate_share, &validation);
    pool_use_profiler(pool, profiler);
    list_by_size(search, listing);
    listing->chosen = fittest(&validation, listing);
    if (!search->table->classes)
        listing->chosen = start_of_plateau(&validation, listing, listing->chosen);
}
