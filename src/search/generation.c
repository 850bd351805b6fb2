/* The generation loop that every worker runs: copy, interpret, select. */
#include "search/phases.h"

/* Leaves everything as it was, the accounts too. */
static void copy_again(lineal_run *run, const Worker *worker, Range share) {
    lineal_work *work = &run->engine.desks[worker->index].work, once = *work;
    for (uint32_t pass = 0; pass < run->redundant_copies; pass++)
        copy_phase(run, worker, share);
    *work = once;
}

static void begin_first(Worker *worker, void *context) {
    lineal_run *run = context;
    causal_progress(worker->clock);
    run->engine.began_at = causal_now();
    if (!run->regrouping)
        run->started_at = run->engine.began_at;
    run->regrouping = false;
    engine_begin(&run->engine, run->population);
}

static void end_generation(Worker *worker, void *context) {
    lineal_run *run = context;
    run->progress.generation++;
    merge_findings(run);
    causal_phase(worker->clock, CAUSAL_OTHER);
    run->progress.finished =
        (uint64_t)run->progress.generation >= (uint64_t)run->engine.settings.generations;
    uint64_t now = run->engine.began_at = causal_now();
    run->going = !run->progress.finished && --run->generations_left &&
                 !(run->pause_at && now >= run->pause_at);
    causal_progress(worker->clock);
    run->regrouping =
        run->going && run->engine.next.version.threads != pool_active(run->engine.pool);
    run->going = run->going && !run->regrouping;
    if (run->going)
        engine_begin(&run->engine, run->population);
    else
        run->ended_at = causal_now();
}

void evolve_generations(Worker *worker, void *context) {
    lineal_run *run = context;
    const Range share = pool_share(worker, run->population);
    for (pool_sync(worker, begin_first, run); run->going; pool_sync(worker, end_generation, run)) {
        if (migration_due(run)) {
            causal_phase(worker->clock, CAUSAL_OTHER);
            if (!worker->index)
                migrate(run);
            pool_sync(worker, NULL, NULL);
        }
        if (run->engine.settings.refinement > 0 && run->progress.generation >= 0 &&
            !run->restoring) {
            causal_phase(worker->clock, PHASE_INTERPRET);
            refine_phase(run, worker, share);
        }
        causal_phase(worker->clock, PHASE_COPY);
        run->steps[PHASE_COPY].function(run, worker, run->steps[PHASE_COPY].context);
        if (run->redundant_copies)
            copy_again(run, worker, share);
        if (!engine_score(&run->engine, worker))
            return;
        causal_phase(worker->clock, PHASE_SELECT);
        for (uint32_t pass = 0; pass <= run->redundant_rankings; pass++)
            run->steps[PHASE_SELECT].function(run, worker, run->steps[PHASE_SELECT].context);
    }
}
