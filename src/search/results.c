/* What a run has found and done so far. */
#include "search/run.h"

#include "base/error.h"

void run_note_fronts(lineal_run *run) {
    Front *front = &run->islands.front;
    islands_merge_fronts(&run->islands);
    run->front.candidates = NULL;
    if (!front->count)
        return;
    const FrontEntry *best = front_member(front, front->count - 1);
    lineal_progress *progress = &run->progress;
    progress->best_loss = loss_for_user(&run->search, best->loss);
    progress->best_size = best->size;
    progress->best_generation = best->generation;
    if (!front->milestone_count ||
        progress->best_loss < front->milestones[front->milestone_count - 1].loss)
        front_add_milestone(front,
                            (lineal_milestone){best->generation, progress->best_loss, best->size});
}

const lineal_front *lineal_run_front(lineal_run *run) {
    if (!run || pool_check(run_pool(run), NULL))
        return NULL;
    const Search *search = &run->search;
    const Front *front = &run->islands.front;
    if (run->front.candidates)
        return &run->front;
    Listing *listing = &run->listing;
    listing->count = front->count;
    listing->chosen = 0;
    for (uint32_t index = 0; index < front->count; index++) {
        const FrontEntry *entry = front_member(front, index);
        listing->candidates[index] = (lineal_candidate){
            entry->size, entry->generation, loss_for_user(search, entry->loss), {0, NAN, NAN}};
        listing->members[index] = index;
        run->candidate_list[index] = &listing->candidates[index];
    }
    if (run->representation->choose && front->count)
        run->representation->choose(search, front, listing);
    run->front = (lineal_front){listing->count, run->candidate_list, listing->chosen,
                                engine_columns(search->engine, 0)->rows, search->validation_rows};
    return &run->front;
}

lineal_status lineal_run_model(lineal_run *run, size_t candidate, lineal_model **model,
                               lineal_error *error) {
    REQUIRE(model, error);
    *model = NULL;
    REQUIRE(run, error);
    TRY(pool_check(run_pool(run), error));
    const lineal_front *front = lineal_run_front(run);
    candidate = candidate == LINEAL_CHOSEN ? front->chosen : candidate;
    if (candidate >= front->count)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "the front has %zu candidates, so there is no number %zu", front->count,
                    candidate + 1);
    const FrontEntry *entry = front_member(&run->islands.front, run->listing.members[candidate]);
    TRY(run->representation->model(&run->search, (Program){entry->code, entry->length}, model,
                                   error));
    run->listing.candidates[candidate].size = lineal_model_size(*model);
    return LINEAL_OK;
}

const lineal_milestone *lineal_run_milestone(const lineal_run *run, size_t index) {
    if (!run)
        return NULL;
    const Front *front = &run->islands.front;
    return index < front->milestone_count ? &front->milestones[index] : NULL;
}

const lineal_progress *lineal_run_progress(const lineal_run *run) {
    return run ? &run->progress : NULL;
}

const lineal_work *lineal_run_work(lineal_run *run) {
    if (!run)
        return NULL;
    if (!has_ranks(&run->islands))
        run->work = islands_account(&run->islands, *engine_work(run->search.engine));
    return &run->work;
}

const lineal_stage *lineal_run_stage(const lineal_run *run, size_t index) {
    return run ? engine_stage(run->search.engine, index) : NULL;
}

const lineal_settings *lineal_run_settings(const lineal_run *run) {
    return run ? run->settings : NULL;
}

const char *lineal_run_digest(lineal_run *run) {
    if (!run || pool_check(run_pool(run), NULL))
        return NULL;
    islands_digest(&run->islands, &run->parents, run->digest);
    return run->digest;
}
