/* When a search has found what it was asked for. */
#include "search/run.h"

bool run_has_converged(const lineal_run *run) {
    const lineal_settings *settings = run->settings;
    if (settings->stop_at == STOP_NEVER ||
        (settings->islands > 1 && run->progress.generation % settings->migration))
        return false;
    return settings->stop_at == STOP_AT_EXACT
               ? run->representation->has_converged(&run->search, &run->islands.front,
                                                    run->progress.generation)
               : run->progress.best_loss <= settings->stop_at;
}
