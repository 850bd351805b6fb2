/* The generation loop that every worker runs: copy, interpret, select. */
#include "search/run.h"

static void begin_generation(lineal_run *run) {
    run->offspring.fitness.losses = engine_begin(run->search.engine, run->offspring.count);
    if (screens(run))
        deal_for_screening(run);
}

static void begin_first(Worker *worker, void *context) {
    lineal_run *run = context;
    causal_progress(worker->clock);
    if (!run->loop.resizing)
        run->loop.started_at = monotonic_now();
    run->loop.resizing = false;
    begin_generation(run);
}

static void end_generation(Worker *worker, void *context) {
    lineal_run *run = context;
    LoopState *loop = &run->loop;
    merge_shortlists(run);
    causal_phase(worker->clock, CAUSAL_OTHER);
    const Population finished = run->offspring;
    run->offspring = run->parents;
    run->parents = finished;
    run->offspring.generation = finished.generation + 1;
    run->progress.generation = finished.generation;
    run->progress.finished =
        (uint64_t)finished.generation >= (uint64_t)run->settings->generations ||
        (!has_ranks(&run->islands) && run_has_converged(run));
    loop->ended_at = monotonic_now();
    loop->going = !run->progress.finished && --loop->generations_left &&
                  !(loop->pause_at && loop->ended_at >= loop->pause_at);
    causal_progress(worker->clock);
    loop->resizing = loop->going && engine_wants_other_workers(run->search.engine);
    loop->going = loop->going && !loop->resizing;
    if (loop->going)
        begin_generation(run);
}

static void take_step(lineal_run *run, Worker *worker, int phase) {
    causal_phase(worker->clock, phase);
    run->steps[phase].function(run, worker, run->steps[phase].context);
}

PhaseStep run_replace_step(lineal_run *run, int phase, PhaseStep step) {
    assert(phase == PHASE_COPY || phase == PHASE_SELECT);
    const PhaseStep old = run->steps[phase];
    run->steps[phase] = step;
    return old;
}

static void evolve(Worker *worker, void *context) {
    lineal_run *run = context;
    for (pool_sync(worker, begin_first, run); run->loop.going;
         pool_sync(worker, end_generation, run)) {
        const bool breeding = run->offspring.generation && !run->loop.restoring;
        if (breeding && run->loop.unplanned == run->offspring.generation) {
            causal_phase(worker->clock, PHASE_SELECT);
            plan_offspring(run, worker, &run->parents);
        }
        if (breeding && migration_due(&run->islands, run->offspring.generation)) {
            causal_phase(worker->clock, CAUSAL_OTHER);
            if (!worker->index)
                islands_migrate(&run->islands, &run->parents, run->search.engine);
            pool_sync(worker, NULL, NULL);
        }
        if (breeding && screens(run)) {
            screen_phase(run, worker);
            pool_sync(worker, find_cutoffs, run);
        }
        take_step(run, worker, PHASE_COPY);
        if (!engine_score(run->search.engine, worker))
            return;
        take_step(run, worker, PHASE_SELECT);
    }
}

/* Only an abandoned generation leaves the loop going. */
bool run_generations(lineal_run *run, uint64_t generations, double seconds) {
    assert(generations);
    LoopState *loop = &run->loop;
    Islands *islands = &run->islands;
    const uint64_t deadline = isinf(seconds) ? 0 : time_after(seconds);
    for (uint32_t island = 0;
         !loop->restoring && run->progress.generation < 0 && island <= islands->count; island++)
        front_empty(island < islands->count ? &islands->fronts[island] : &islands->front);
    loop->generations_left = generations;
    do {
        loop->going = true;
        engine_run(run->search.engine, evolve, run, deadline,
                   has_ranks(islands) ? NULL : &loop->interrupted);
    } while (loop->resizing);
    run->progress.seconds +=
        (double)((loop->going ? monotonic_now() : loop->ended_at) - loop->started_at) * 1e-9;
    return !loop->going && loop->unplanned != run->offspring.generation;
}
