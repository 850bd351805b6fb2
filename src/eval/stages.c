/* The record of which configuration ran when, and why. */
#include "eval/state.h"

enum { LONGEST_PROBE = 4 }; /* generations */

static const char *backend_name(const Mode *mode) {
    static const char *const names[BACKEND_COUNT] = {"scalar", "vector", "native"};
    return names[mode->config.backend];
}

/* A change of the cache that was taken back at once was only a probe, and is no stage. */
static bool fold_probe(Engine *engine, const Mode *mode) {
    if (engine->stage_count < 2)
        return false;
    lineal_stage *probe = &engine->stages[engine->stage_count - 1], *before = probe - 1;
    if (probe->count > LONGEST_PROBE || before->threads != mode->config.threads ||
        before->tile != engine_tile(engine, mode) || before->sharing != mode->cache.sharing ||
        before->cache_points != mode->cache.points ||
        before->speculating != mode->config.speculating ||
        strcmp(before->backend, backend_name(mode)) != 0)
        return false;
    before->count += probe->count;
    before->seconds += probe->seconds;
    *probe = (lineal_stage){0};
    engine->stage_count--;
    engine->controller.trials++;
    return true;
}

void engine_open_stage(Engine *engine, const Mode *mode, const char *reason) {
    if (fold_probe(engine, mode))
        return;
    lineal_stage *stage = &engine->stages[MIN(engine->stage_count, MOST_STAGES - 1)];
    if (engine->stage_count && engine->stage_count < MOST_STAGES)
        stage->first = stage[-1].first + stage[-1].count;
    engine->stage_count = MIN(engine->stage_count + 1, MOST_STAGES);
    stage->backend = backend_name(mode);
    stage->threads = mode->config.threads;
    stage->tile = engine_tile(engine, mode);
    stage->sharing = mode->cache.sharing;
    stage->speculating = mode->config.speculating;
    stage->cache_points = mode->cache.points;
    snprintf(stage->reason, sizeof stage->reason, "%s", reason);
}

const lineal_stage *engine_stage(const Engine *engine, size_t index) {
    return index < engine->stage_count && engine->stages[index].count ? &engine->stages[index]
                                                                      : NULL;
}
