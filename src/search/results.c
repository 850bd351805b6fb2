/* What a run has found and done so far. */
#include "search/run.h"

#include "base/error.h"
#include "model/model.h"
#include "settings/notices.h"
#include <lineal/notices.h>

void run_note_fronts(lineal_run *run) {
    Front *front = &run->islands.front;
    islands_merge_fronts(&run->islands);
    run->model_is_current = false;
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

static lineal_status check_advanced(lineal_run *run, lineal_error *error) {
    TRY(pool_check(run_pool(run), error));
    return run->islands.front.count
               ? LINEAL_OK
               : FAIL(error, LINEAL_BAD_SETTING,
                      "the front has 0 candidates until the run has been advanced");
}

static lineal_status update_model(lineal_run *run, lineal_error *error) {
    TRY(check_advanced(run, error));
    if (run->model_is_current)
        return LINEAL_OK;
    lineal_model_destroy(run->model);
    run->model = NULL;
    TRY(run->representation->list(&run->search, &run->islands.front, &run->model, error));
    run->model->front.search_rows = engine_columns(run->search.engine, 0)->rows;
    run->model->front.validation_rows = run->search.validation_rows;
    run->model_is_current = true;
    return LINEAL_OK;
}

lineal_status lineal_run_model(lineal_run *run, size_t candidate, lineal_model **model,
                               lineal_error *error) {
    REQUIRE(model, error);
    *model = NULL;
    REQUIRE(run, error);
    TRY(update_model(run, error));
    TRY(lineal_model_pick(run->model, candidate, model, error));
    const lineal_status status = /* plain LGP does not fit its constants */
        run->settings->readout ? model_estimate(*model, run->search.table, &(*model)->estimates,
                                                &(*model)->undetermined, error)
                               : LINEAL_OK;
    return KEEP_OR_DESTROY(status, model, lineal_model_destroy);
}

lineal_status lineal_run_leader(lineal_run *run, lineal_model **model, lineal_error *error) {
    REQUIRE(model, error);
    *model = NULL;
    REQUIRE(run, error);
    TRY(check_advanced(run, error));
    const Search *search = &run->search;
    const Front *front = &run->islands.front;
    const FrontEntry *leader = front_member(front, 0);
    for (uint32_t index = 1; index < front->count; index++) {
        const FrontEntry *entry = front_member(front, index);
        if ((entry->loss + search->loss_floor) * size_penalty(search, entry->size) <
            (leader->loss + search->loss_floor) * size_penalty(search, leader->size))
            leader = entry;
    }
    return run->representation->sketch(search, leader, model, error);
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

int lineal_run_notices(lineal_run *run, const lineal_settings *given, char *text, size_t size) {
    if (!run)
        return -1;
    return settings_notices(
        &(Circumstances){FOR_RUN, given, run->settings, run->search.validation_rows}, text, size);
}

const char *lineal_run_digest(lineal_run *run) {
    if (!run || pool_check(run_pool(run), NULL))
        return NULL;
    islands_digest(&run->islands, &run->parents, run->digest);
    return run->digest;
}
