/* When a search has found what it was asked for. */
#include "search/run.h"

#include "search/tunables.h"

/* A long program can be exact on the rows and still only an approximation, so the smallest exact
 * one must have stood for a while, and the longer the larger it is. */
static bool is_exact(const lineal_run *run) {
    const Front *front = &run->islands.front;
    for (uint32_t index = 0; index < front->count; index++) {
        const FrontEntry *entry = front_member(front, index);
        const bool doubtful = entry->loss > doubtless_share * run->search.loss_floor;
        if (entry->loss <= run->search.loss_floor)
            return (double)(run->progress.generation - entry->generation) >=
                   exact_patience * entry->size * entry->size * (doubtful ? entry->size : 1);
    }
    return false;
}

bool run_has_converged(const lineal_run *run) {
    const lineal_settings *settings = run->settings;
    if (settings->stop_at == STOP_NEVER ||
        (settings->islands > 1 && run->progress.generation % settings->migration))
        return false;
    return settings->stop_at == STOP_AT_EXACT ? is_exact(run)
                                              : run->progress.best_loss <= settings->stop_at;
}
