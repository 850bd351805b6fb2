/* The course of one generation through the evaluator. */
#include "eval/state.h"

static void swap_sets(Engine *engine) {
    ProgramSet current = engine->current;
    engine->current = engine->previous;
    engine->previous = current;
}

void engine_run(Engine *engine, PoolJob *job, void *context, uint64_t deadline,
                const atomic_bool *interrupted) {
    engine->deadline = deadline;
    engine->interrupted = interrupted;
    pool_set_active(engine->pool, engine->next.config.threads);
    pool_run(engine->pool, job, context);
}

bool engine_must_stop(const Engine *engine) {
    return (engine->interrupted && *engine->interrupted) ||
           (engine->deadline && monotonic_now() >= engine->deadline);
}

bool engine_wants_other_workers(const Engine *engine) {
    return engine->next.config.threads != pool_active(engine->pool);
}

const double *engine_begin(Engine *engine, uint32_t count) {
    assert(count && count <= engine->most_programs);
    engine->began_at = monotonic_now();
    swap_sets(engine);
    engine->current.count = count;
    engine->rules.generation++;
    /* Sharing writes over whatever snapshots the arenas held. */
    if (engine->now.cache.sharing && !engine->next.cache.sharing)
        engine_empty_arenas(engine);
    engine->now = engine->next;
    engine->rules.points = engine->now.cache.points;
    engine->abandoned = false;
    if (engine->has_readout)
        readouts_begin(engine);
    return engine->current.losses;
}

static void schedule(Worker *worker, void *context) {
    Engine *engine = context;
    causal_phase(worker->clock, CAUSAL_OTHER);
    if (!engine_must_stop(engine)) {
        engine_choose_first_backend(engine);
        schedule_generation(engine);
        return;
    }
    engine->abandoned = true;
    for (uint32_t slot = 0; slot < engine->current.count; slot++)
        engine->current.losses[slot] = INFINITY; /* some may not have been admitted */
}

static void join_rows(Engine *engine, WorkerState *local) {
    const Schedule *schedule = &engine->schedule;
    for (size_t i = 0; i < schedule->pending; i++) {
        double sum = 0;
        for (size_t segment = 0; segment < engine->segments; segment++)
            sum += schedule->partials[i * engine->segments + segment];
        engine_record_loss(engine, local, schedule->order[i], sum);
    }
}

/* The abandoned generation may have overwritten snapshots of the one before. */
static void undo(Engine *engine) {
    swap_sets(engine);
    for (uint32_t slot = 0; slot < engine->current.count; slot++)
        engine->current.entries[slot].trace = (Trace){0};
}

static void conclude(Worker *worker, void *context) {
    Engine *engine = context;
    WorkerState *local = &engine->locals[worker->index];
    if (engine->abandoned) {
        undo(engine);
        return;
    }
    if (engine->schedule.by_rows)
        join_rows(engine, local);
    engine_adapt(engine, local);
}

bool engine_score(Engine *engine, Worker *worker) {
    pool_sync(worker, schedule, engine);
    causal_phase(worker->clock, PHASE_INTERPRET);
    (engine->has_readout ? readouts_score : interpret_claims)(engine, worker);
    pool_sync(worker, conclude, engine);
    WorkerState *local = &engine->locals[worker->index];
    if (engine->abandoned)
        local->work = local->settled;
    local->settled = local->work;
    return !engine->abandoned;
}
