/* Showing each generation to the cost model and the controller, and doing what they choose. */
#include "eval/state.h"

#include "cache/copy_cost.h"

/* The arena grows fastest at first, so the cost of copying is measured in generations 1, 2, 4, ...
 * and then this far apart. */
enum { GENERATIONS_BETWEEN_COPY_COSTS = 64 };

static Observation observe(const Engine *engine) {
    double rows = (double)engine->columns->rows, population = engine->current.count;
    Observation seen = {.use = engine->now.cache,
                        .can_share = backend_table[engine->now.config.backend].tiled,
                        .native = backend_table[engine->now.config.backend].compiles,
                        .rows = rows,
                        .registers = engine->rules.registers,
                        .population = population,
                        .copy_seconds = engine->copy_seconds};
    for (uint32_t index = 0; index < pool_active(engine->pool); index++) {
        const WorkerState *local = &engine->locals[index];
        const lineal_work *now = &local->work, *before = &local->settled;
        double length = (double)(now->nominal - before->nominal) / rows / population;
        seen.length += length;
        seen.effective_length +=
            length - (double)(now->saved_by_introns - before->saved_by_introns) / rows / population;
        seen.executed += (double)(now->executed - before->executed) / rows;
        seen.shared += (double)(now->saved_by_sharing - before->saved_by_sharing) / rows;
        seen.speculated +=
            (double)(now->saved_by_speculation - before->saved_by_speculation) / rows;
        seen.compile_seconds += (double)local->compile_nanoseconds * 1e-9;
        seen.run_seconds += (double)local->run_nanoseconds * 1e-9;
        seen.snapshots += (double)local->arena.capacity;
    }
    return seen;
}

uint32_t engine_tile(const Engine *engine, const Mode *mode) {
    return tile_rows(&engine->settings, mode->config.backend, mode->cache.sharing,
                     mode->config.tile_shift);
}

/* Breeding an instruction and compiling one each cost about as much as running it on this many
 * rows. */
enum { ROWS_PER_OVERHEAD = 128 };

/* Instructions times rows that repay waking a worker, and its barriers: some tens of microseconds.
 * The scalar back end takes about so many times as long over them. */
enum { WORK_FOR_A_WORKER = 1 << 18, SCALAR_SLOWNESS = 32 };

/* Nothing is known of what the caller's own functions cost. */
static bool has_own_functions(const Extensions *own) {
    bool any = own->loss;
    for (size_t i = 0; i < COUNT_OF(own->operators); i++)
        any |= own->operators[i].function != NULL;
    return any;
}

/* By powers of two, so that populations of about one size get the same workers. */
void engine_expect(Engine *engine, uint64_t instructions) {
    Controller *controller = &engine->controller;
    if (!controller->free_threads || has_own_functions(&engine->settings.own))
        return;
    const double work = (double)instructions * (double)(engine->columns->rows + ROWS_PER_OVERHEAD) *
                        (backend_table[controller->chosen.backend].tiled ? 1 : SCALAR_SLOWNESS);
    uint32_t workers = 1;
    while (workers < pool_size(engine->pool) && 2.0 * workers * WORK_FOR_A_WORKER <= work)
        workers = MIN(2 * workers, pool_size(engine->pool));
    if (workers == controller->most_threads)
        return;
    engine->settings.threads = controller->most_threads = controller->chosen.threads = workers;
    controller->running = engine->next.config = controller->chosen;
    controller->state = WATCHING;
    if (engine->stage_count)
        engine_open_stage(engine, &engine->next, "the work of a generation changed");
}

/* A function takes as long as some eight other instructions. A few programs tell whether there are
 * so many, and only where that can change the back end. */
static bool is_heavy_with_functions(const Engine *engine) {
    enum { SAMPLED_PROGRAMS = 8, INSTRUCTIONS_PER_FUNCTION = 8 };
    const ProgramSet *set = &engine->current;
    if (!engine->controller.free_backend || engine->has_readout ||
        engine->columns->rows < LEAST_NATIVE_ROWS)
        return false;
    uint64_t functions = 0, length = 0;
    for (uint32_t slot = 0; slot < set->count; slot += howmany(set->count, SAMPLED_PROGRAMS)) {
        const Entry *entry = &set->entries[slot];
        length += entry->effective_length;
        for (uint32_t i = 0; i < entry->effective_length; i++)
            functions += operator_has(entry->effective[i].op, OPERATOR_FUNCTION);
    }
    return functions * INSTRUCTIONS_PER_FUNCTION > length;
}

/* Functions gain nothing from native code on most processors, so it must first win a trial. */
void engine_choose_first_backend(Engine *engine) {
    Controller *controller = &engine->controller;
    if (engine->stage_count || !is_heavy_with_functions(engine))
        return;
    controller->chosen.backend = backend_table[controller->chosen.backend].interpreter;
    engine->settings.backend = controller->chosen.backend;
    engine->now.config = engine->next.config = controller->running = controller->chosen;
}

static Timing timing_of(const Engine *engine, const Observation *seen) {
    double work =
        (seen->executed + seen->shared + seen->speculated) * (seen->rows + ROWS_PER_OVERHEAD) +
        (seen->length + 1) * seen->population * ROWS_PER_OVERHEAD;
    bool conditions = false;
    for (uint32_t index = 0; index < pool_active(engine->pool); index++)
        conditions = conditions || engine->locals[index].met_conditions;
    return (Timing){seconds_since(engine->began_at),
                    work,
                    seen->effective_length,
                    engine->columns->rows,
                    engine_tile(engine, &engine->now),
                    conditions,
                    is_heavy_with_functions(engine)};
}

/* Returns why the advice changed, or NULL if it did not. */
static const char *advise_cache(Engine *engine, const WorkerState *local, Observation seen) {
    uint64_t generation = engine->rules.generation;
    if (seen.use.points &&
        (!(generation & (generation - 1)) || generation % GENERATIONS_BETWEEN_COPY_COSTS == 0))
        seen.copy_seconds = engine->copy_seconds = arena_copy_seconds(&local->arena);
    CacheUse before = engine->advice;
    engine->advice = cache_model_choose(&engine->shared_share, &seen);
    if (engine->advice.sharing != before.sharing)
        return before.sharing ? "sharing cost more than it saved"
                              : "sharing should save more than it costs";
    return engine->advice.points != before.points ? "the best number of cache points changed"
                                                  : NULL;
}

/* The cache is left alone during a trial, which could not be judged otherwise. */
void engine_adapt(Engine *engine, const WorkerState *local) {
    Controller *controller = &engine->controller;
    const Observation seen = observe(engine);
    const Timing timing = timing_of(engine, &seen);
    if (!engine->stage_count)
        engine_open_stage(engine, &engine->now, "the start");
    engine->stages[engine->stage_count - 1].count++;
    engine->stages[engine->stage_count - 1].seconds += timing.seconds;

    bool automatic_cache =
        engine->settings.cache == AUTO && engine->arena_bytes && !engine->has_readout;
    const char *reason =
        automatic_cache && controller->state == WATCHING ? advise_cache(engine, local, seen) : NULL;
    if (engine->frozen)
        return;
    /* Generation 0 also pays for the first touch of all memory. */
    if (engine->rules.generation > 1 && controller_observe(controller, &timing))
        reason = controller->reason;
    engine->next = (Mode){controller->running, engine->advice};
    const bool tiled = backend_table[controller->running.backend].tiled;
    if (automatic_cache && (tiled ? engine->advice.points : engine->advice.sharing))
        engine->next.cache = (CacheUse){0};
    if (reason)
        engine_open_stage(engine, &(Mode){controller->chosen, engine->next.cache}, reason);
}
