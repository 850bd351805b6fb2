/* Showing each generation to the cost model, and doing what it chooses. */
#include "eval/engine.h"

#include "adapt/copy_cost.h"

/* The arena grows fastest at first, so the cost of copying is measured in generations 1, 2, 4, ...
 * and then this far apart. */
enum { GENERATIONS_BETWEEN_COPY_COSTS = 64 };

static Observation observe(const Engine *engine) {
    double rows = (double)engine->columns->rows, population = engine->current.count;
    Observation seen = {.use = engine->use,
                        .can_share = engine->backend->can_share,
                        .rows = rows,
                        .registers = engine->rules.registers,
                        .population = population,
                        .copy_seconds = engine->copy_seconds};
    for (uint32_t index = 0; index < pool_size(engine->pool); index++) {
        const Desk *desk = &engine->desks[index];
        const lineal_work *now = &desk->work, *before = &desk->settled;
        double length = (double)(now->nominal - before->nominal) / rows / population;
        seen.length += length;
        seen.effective_length +=
            length - (double)(now->saved_by_introns - before->saved_by_introns) / rows / population;
        seen.executed += (double)(now->executed - before->executed) / rows;
        seen.shared += (double)(now->saved_by_sharing - before->saved_by_sharing) / rows;
        seen.compile_seconds += (double)desk->compile_nanoseconds * 1e-9;
        seen.run_seconds += (double)desk->run_nanoseconds * 1e-9;
        seen.snapshots += (double)desk->arena.capacity;
    }
    return seen;
}

void engine_adapt(Engine *engine, const Desk *desk) {
    if (engine->settings.cache != AUTO || !engine->arena_bytes)
        return;
    uint64_t generation = engine->rules.generation;
    if (engine->use.points &&
        (!(generation & (generation - 1)) || generation % GENERATIONS_BETWEEN_COPY_COSTS == 0))
        engine->copy_seconds = arena_copy_seconds(&desk->arena);
    const Observation seen = observe(engine);
    engine->advice = cache_model_choose(&engine->shared_share, &seen);
    if (!engine->frozen)
        engine->next_use = engine->advice;
}
