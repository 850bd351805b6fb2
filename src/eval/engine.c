/* Setting up the population evaluator, and its memory. */
#include "eval/engine.h"

#include "base/error.h"

/* The default budget, unless that is over an eighth of the memory available. */
#define DEFAULT_CACHE_MEMORY (256 * MIB)

lineal_status scoring_for(Scoring *scoring, int64_t loss, size_t classes, lineal_error *error) {
    if (loss == AUTO)
        loss = classes ? LOSS_ERROR_RATE : LOSS_SQUARED;
    if ((loss == LOSS_ERROR_RATE) != (classes > 0))
        return FAIL(error, LINEAL_BAD_SETTING, "--loss: the target holds %s; see --task",
                    classes ? "classes, so the loss must be 'error'"
                            : "numbers, so the loss must be 'squared' or 'absolute'");
    scoring->loss = loss;
    scoring->width = MAX(classes, 1);
    for (uint32_t output = 0; output < scoring->width; output++)
        scoring->outputs[output] = output;
    return LINEAL_OK;
}

lineal_status engine_open(Engine *engine, const lineal_table *table,
                          const lineal_settings *settings, lineal_error *error) {
    engine->settings = settings_or_defaults(settings);
    lineal_settings *resolved = &engine->settings;
    lineal_status status = scoring_for(&engine->scoring, resolved->loss, table->classes, error);
    if (!status && resolved->registers != AUTO && resolved->registers < engine->scoring.width)
        status = FAIL(error, LINEAL_BAD_SETTING, "--registers: %zu classes need %zu or more",
                      table->classes, table->classes);
    if (!status)
        status = backend_resolve(resolved, error);
    if (!status)
        status = pool_create(resolved, &engine->pool, error);
    if (status)
        return status;

    const Topology *topology = pool_topology(engine->pool);
    resolved->loss = engine->scoring.loss;
    resolved->threads = pool_size(engine->pool);
    resolved->pin = topology->machine.pinned;
    if (resolved->cache_memory == AUTO)
        resolved->cache_memory = (int64_t)MIN(DEFAULT_CACHE_MEMORY, topology->machine.memory / 8);
    engine->backend = backend_for(resolved);
    engine->region.topology = topology;
    engine->desks = aligned_alloc(_Alignof(Desk), pool_size(engine->pool) * sizeof(Desk));
    if (!engine->desks)
        return OUT_OF_MEMORY(error);
    memset(engine->desks, 0, pool_size(engine->pool) * sizeof(Desk));
    return engine_load(engine, table, NULL, table->rows, error);
}

void engine_close(Engine *engine) {
    region_release(&engine->region);
    region_release(&engine->data);
    free(engine->desks);
    pool_destroy(engine->pool);
}

lineal_status engine_load(Engine *engine, const lineal_table *table, const size_t *rows,
                          size_t count, lineal_error *error) {
    Region data = {.topology = pool_topology(engine->pool)};
    uint32_t workers = pool_size(engine->pool), segments = howmany(count, SEGMENT_ROWS);
    Columns *columns = region_take(&data, ANY_NODE, workers, sizeof *columns);
    double *partials =
        region_take(&data, ANY_NODE, (size_t)FEW_PROGRAMS * workers, segments * sizeof *partials);
    lineal_status status =
        data.failed ? OUT_OF_MEMORY(error)
                    : columns_copy(table, rows, count, engine->pool, &data, columns, error);
    region_release(status ? &data : &engine->data);
    if (status)
        return status;
    engine->data = data;
    engine->columns = columns;
    engine->segments = segments;
    engine->schedule.partials = partials;
    engine_forget(engine);
    return LINEAL_OK;
}

static void take_population(Engine *engine, uint32_t programs) {
    Region *region = &engine->region;
    Cohort *cohorts[] = {&engine->current, &engine->previous};
    for (size_t i = 0; i < COUNT_OF(cohorts); i++) {
        cohorts[i]->entries = region_take(region, ANY_NODE, programs, sizeof(Entry));
        cohorts[i]->losses = region_take(region, ANY_NODE, programs, sizeof(double));
        cohorts[i]->ranks = region_take(region, ANY_NODE, programs, sizeof(uint32_t));
    }
    Schedule *schedule = &engine->schedule;
    schedule->costs = region_take(region, ANY_NODE, programs, sizeof *schedule->costs);
    schedule->parents = region_take(region, ANY_NODE, programs, sizeof *schedule->parents);
    schedule->order = region_take(region, ANY_NODE, programs + 1, sizeof *schedule->order);
    schedule->bins = region_take(region, ANY_NODE, programs + 2, sizeof *schedule->bins);
}

/* The memo may have a quarter of the budget, and the workers share the rest. */
static void take_caches(Engine *engine, uint32_t programs) {
    size_t budget = (size_t)engine->settings.cache_memory;
    Memo *memo = &engine->memo;
    memo->count = engine->settings.memo ? memo_size_for(programs, budget / 4) : 0;
    memo->entries = region_take(&engine->region, INTERLEAVED, memo->count, sizeof(MemoEntry));
    size_t left = engine->settings.cache == OFF ? 0 : budget - memo->count * sizeof(MemoEntry);
    engine->arena_bytes = left / pool_size(engine->pool);
    for (uint32_t index = 0; index < pool_size(engine->pool); index++)
        engine->desks[index].memory = region_take(
            &engine->region, pool_worker(engine->pool, index)->node, engine->arena_bytes, 1);
}

static void take_desks(Engine *engine, uint32_t length) {
    Region *region = &engine->region;
    for (uint32_t index = 0; index < pool_size(engine->pool); index++) {
        Desk *desk = &engine->desks[index];
        int node = pool_worker(engine->pool, index)->node;
        desk->workspace = engine->backend->open(engine->limits, region, node);
        desk->jobs = region_take(region, node, BATCH_JOBS, sizeof *desk->jobs);
        desk->tallies = region_take(region, node, BATCH_JOBS, sizeof *desk->tallies);
        desk->sums = region_take(region, node, BATCH_JOBS, sizeof *desk->sums);
        desk->traced =
            region_take(region, node, engine->limits.instructions + length, sizeof *desk->traced);
    }
}

lineal_status engine_reserve(Engine *engine, uint32_t programs, uint32_t length, uint32_t registers,
                             lineal_error *error) {
    Scoring *scoring = &engine->scoring;
    if (programs <= engine->most_programs && length <= engine->most_length &&
        registers <= scoring->registers && scoring->width <= engine->limits.width)
        return LINEAL_OK;
    programs = MAX(programs, engine->most_programs);
    length = MAX(length, engine->most_length);
    scoring->registers = MAX(registers, scoring->registers);
    uint32_t moves = scoring->registers * (1 + MIN(length, MOST_SAVES / scoring->registers));
    engine->limits = (BatchLimits){BATCH_JOBS, BATCH_INSTRUCTIONS + length + moves,
                                   scoring->registers, scoring->width};

    region_release(&engine->region);
    take_population(engine, programs);
    take_caches(engine, programs);
    take_desks(engine, length);
    bool failed = engine->region.failed;
    engine->most_programs = failed ? 0 : programs;
    engine->most_length = failed ? 0 : length;
    if (failed)
        engine->memo.count = engine->arena_bytes = 0;
    engine_forget(engine);
    return failed ? OUT_OF_MEMORY(error) : LINEAL_OK;
}

void engine_forget(Engine *engine) {
    const Scoring *scoring = &engine->scoring;
    TraceRules *rules = &engine->rules;
    rules->points = MAX(engine->settings.cache, 0);
    rules->registers = scoring->registers;
    rules->skip_introns = engine->settings.skip_introns;
    rules->stride = engine->columns->stride;
    rules->outputs = (RegisterSet){0};
    for (uint32_t output = 0; output < scoring->width; output++)
        registers_add(&rules->outputs, scoring->outputs[output]);

    engine->current.count = engine->previous.count = 0;
    memo_clear(&engine->memo);
    for (uint32_t index = 0; engine->most_programs && index < pool_size(engine->pool); index++) {
        Desk *desk = &engine->desks[index];
        desk->arena =
            arena_over(desk->memory, engine->arena_bytes, rules->registers * rules->stride);
    }
}
