/* The course of one generation through the evaluator. */
#include "eval/engine.h"

static void swap_cohorts(Engine *engine) {
    Cohort current = engine->current;
    engine->current = engine->previous;
    engine->previous = current;
}

void engine_begin(Engine *engine, uint32_t count) {
    swap_cohorts(engine);
    engine->current.count = count;
    engine->rules.generation++;
    /* Sharing writes over whatever snapshots the arenas held. */
    if (engine->now.cache.sharing && !engine->next.cache.sharing)
        engine_empty_arenas(engine);
    engine->now = engine->next;
    engine->backend = backend_for(&engine->settings, engine->now.version.backend);
    engine->rules.points = engine->now.cache.points;
    engine->abandoned = false;
}

static void schedule(Worker *worker, void *engine) {
    causal_phase(worker->clock, CAUSAL_OTHER);
    schedule_generation(engine);
}

static void join_rows(Engine *engine, Desk *desk) {
    const Schedule *schedule = &engine->schedule;
    for (size_t i = 0; i < schedule->pending; i++) {
        double sum = 0;
        for (size_t segment = 0; segment < engine->segments; segment++)
            sum += schedule->partials[i * engine->segments + segment];
        engine_record_loss(engine, desk, schedule->order[i], sum);
    }
}

/* The abandoned generation may have overwritten snapshots of the one before. */
static void undo(Engine *engine) {
    swap_cohorts(engine);
    for (uint32_t slot = 0; slot < engine->current.count; slot++)
        engine->current.entries[slot].trace = (Trace){0};
}

static void conclude(Worker *worker, void *context) {
    Engine *engine = context;
    Desk *desk = &engine->desks[worker->index];
    if (engine->abandoned) {
        undo(engine);
        return;
    }
    if (engine->schedule.by_rows)
        join_rows(engine, desk);
    engine_adapt(engine, desk);
}

bool engine_score(Engine *engine, Worker *worker) {
    pool_sync(worker, schedule, engine);
    causal_phase(worker->clock, PHASE_INTERPRET);
    interpret_claims(engine, worker);
    pool_sync(worker, conclude, engine);
    Desk *desk = &engine->desks[worker->index];
    if (engine->abandoned)
        desk->work = desk->settled;
    desk->settled = desk->work;
    return !engine->abandoned;
}
