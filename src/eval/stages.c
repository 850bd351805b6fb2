/* The record of which configuration ran when, and why. */
#include "eval/state.h"

enum { LONGEST_PROBE = 4 }; /* generations */

/* A change of the cache that was taken back at once was only a probe, and is no stage. */
static bool fold_probe(Engine *engine, const lineal_stage *next) {
    if (engine->stage_count < 2)
        return false;
    lineal_stage *probe = &engine->stages[engine->stage_count - 1], *before = probe - 1;
    if (probe->count > LONGEST_PROBE || before->backend != next->backend ||
        before->threads != next->threads || before->tile != next->tile ||
        before->sharing != next->sharing || before->cache_points != next->cache_points ||
        before->speculating != next->speculating)
        return false;
    before->count += probe->count;
    before->seconds += probe->seconds;
    *probe = (lineal_stage){0};
    engine->stage_count--;
    engine->controller.trials++;
    return true;
}

void engine_open_stage(Engine *engine, const Mode *mode, const char *reason) {
    lineal_stage next = {.backend = backend_table[mode->config.backend].name,
                         .threads = mode->config.threads,
                         .tile = engine_tile(engine, mode),
                         .sharing = mode->cache.sharing,
                         .speculating = mode->config.speculating,
                         .cache_points = mode->cache.points};
    if (fold_probe(engine, &next))
        return;
    engine->stage_count = MIN(engine->stage_count + 1, MOST_STAGES);
    lineal_stage *stage = &engine->stages[engine->stage_count - 1];
    /* Once the record is full, its last stage takes in all later ones. */
    next.first = engine->stage_count > 1 ? stage[-1].first + stage[-1].count : stage->first;
    next.count = stage->count;
    next.seconds = stage->seconds;
    snprintf(next.reason, sizeof next.reason, "%s", reason);
    *stage = next;
}

const lineal_stage *engine_stage(const Engine *engine, size_t index) {
    return index < engine->stage_count && engine->stages[index].count ? &engine->stages[index]
                                                                      : NULL;
}
