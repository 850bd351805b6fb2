/* Advancing a run within its limits, alone or in step with other ranks. */
#include "search/run.h"

#include "base/error.h"

/* Generation 0 may run this far past the time limit, since there is no result without it. */
static const double first_generation_grace = 0.5;

/* Ranks evolve apart for so long, and then meet to agree on what comes next: long beside their
 * differences from one generation to the next, and short beside a second. */
static const double chunk_seconds = 0.1;

static void share_with_ranks(lineal_run *run) {
    run->work = ranks_share(&run->islands, &run->parents,
                            islands_account(&run->islands, *engine_work(run->search.engine)));
    run_note_fronts(run);
    run->progress.finished |= run_has_converged(run);
}

/* Every decision here rests on agreed numbers, so all ranks make the same. */
static lineal_status advance_with_ranks(lineal_run *run, uint64_t generations, double seconds) {
    lineal_progress *progress = &run->progress;
    const double limit = run->settings->time_limit, began = progress->seconds;
    ChunkEnd agreed;
    do {
        const double before = progress->seconds;
        const uint64_t period = run->settings->migration,
                       to_check = run->settings->stop_at == STOP_NEVER
                                      ? UINT64_MAX
                                      : period - (progress->generation + period) % period;
        const uint64_t chunk = MIN(MAX(run->loop.chunk, 1), MIN(generations, to_check));
        run_generations(run, chunk, INFINITY);
        agreed =
            ranks_agree(&run->islands, (ChunkEnd){progress->seconds - before,
                                                  atomic_exchange(&run->loop.interrupted, false)});
        progress->seconds = before + agreed.seconds;
        progress->finished = progress->finished || (limit > 0 && progress->seconds >= limit);
        const double wanted =
            limit > 0 ? fmin(chunk_seconds, limit - progress->seconds) : chunk_seconds;
        run->loop.chunk =
            (uint64_t)fmax(fmin(wanted / fmax(agreed.seconds, 1e-9), 8) * (double)chunk, 1);
        generations -= chunk;
        if (chunk == to_check)
            share_with_ranks(run);
    } while (generations && !progress->finished && agreed.stop == 0 &&
             !(seconds > 0 && progress->seconds - began >= seconds));
    share_with_ranks(run);
    return agreed.stop != 0 ? LINEAL_INTERRUPTED : LINEAL_OK;
}

lineal_status lineal_run_advance(lineal_run *run, uint64_t generations, double seconds) {
    REQUIRE(run, NULL);
    TRY(pool_check(run_pool(run), NULL));
    lineal_progress *progress = &run->progress;
    if (progress->finished)
        return LINEAL_OK;
    generations = generations ? generations : UINT64_MAX;
    if (has_ranks(&run->islands))
        return advance_with_ranks(run, generations, seconds);
    run->loop.pause_at = seconds > 0 ? time_after(seconds) : 0;
    const double limit = run->settings->time_limit > 0 ? run->settings->time_limit : INFINITY;
    bool whole = true;
    if (progress->generation < 0 && isfinite(limit)) {
        run->loop.unplanned = 1; /* selecting its parents gets no grace */
        run_generations(run, 1, limit + first_generation_grace - progress->seconds);
        whole = progress->generation >= 0;
        generations--;
    }
    if (whole && generations && !progress->finished)
        whole = run_generations(run, generations, limit - progress->seconds);
    if (whole)
        return LINEAL_OK;
    if (progress->generation < 0)
        keep_partial_generation(run);
    if (atomic_exchange(&run->loop.interrupted, false))
        return LINEAL_INTERRUPTED;
    progress->finished = true;
    return LINEAL_OK;
}

bool run_advance_within(lineal_run *run, uint64_t generations, double seconds) {
    run->loop.pause_at = 0;
    return run->progress.finished || run_generations(run, generations, seconds);
}

void lineal_run_interrupt(lineal_run *run) {
    if (run)
        run->loop.interrupted = true;
}

void run_restore(lineal_run *run) {
    Pool *pool = run_pool(run);
    causal_profiler *profiler = pool_profiler(pool);
    run->loop.restoring = true;
    pool_use_profiler(pool, NULL);
    run_generations(run, 1, INFINITY);
    pool_use_profiler(pool, profiler);
    run->loop.restoring = false;
    run->progress.seconds = 0;
    run_note_fronts(run);
    engine_restart_accounts(run->search.engine, (uint64_t)run->progress.generation);
    if (has_ranks(&run->islands))
        share_with_ranks(run);
    run->progress.finished |= run_has_converged(run);
}
