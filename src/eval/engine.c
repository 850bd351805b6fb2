/* Setting up the population evaluator, and its memory. */
#include "eval/state.h"

#include "base/error.h"
#include "exec/results.h"

/* Sharing uses well under this in each arena. */
#define SHARING_BYTES (4 * MIB)

/* The few tiles of one term then fit L1. */
enum { TERM_TILE_ROWS = 1024 };

/* A logical operator takes no longer than its loads, so a tile of all columns should fit L1. */
enum { PACKED_TILE_BYTES = 24 * KIB, LEAST_PACKED_TILE = 256 };

/* Real runs peak at about one snapshot for each program and cache point, in generation 0. The rest
 * is for workers that get more than their share. */
static const double snapshots_per_point = 1.5;

lineal_status scoring_for(Scoring *scoring, int64_t loss, const lineal_table *table, uint32_t terms,
                          lineal_error *error) {
    if (loss == LOSS_HAMMING)
        TRY(table_check_boolean(table, error));
    const size_t classes = loss == LOSS_HAMMING ? 0 : table->classes;
    if (loss == AUTO)
        loss = classes ? LOSS_ERROR_RATE : LOSS_SQUARED;
    if (loss == LOSS_OWN && !scoring->own->loss)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--loss: 'own' is for a program that brings its own function");
    if (loss == LOSS_OWN && table->more_targets)
        return FAIL(error, LINEAL_BAD_SETTING, "--loss: one of the caller's own takes one target");
    if (loss != LOSS_OWN && is_class_loss(loss) != (classes > 0))
        return FAIL(
            error, LINEAL_BAD_SETTING, "--loss: the target holds %s; see --task",
            classes ? "classes, so the loss must be 'error', 'balanced' or 'log'"
                    : "numbers, so the loss must be 'squared', 'absolute', 'relative' or 'huber'");
    /* Under a readout, the rows come with weights that make the squared error a relative one. */
    scoring->loss = terms && loss == LOSS_RELATIVE ? LOSS_SQUARED : loss;
    scoring->classes = classes;
    scoring->width = terms ? terms : MAX(classes, 1 + table->more_targets);
    for (uint32_t output = 0; output < scoring->width; output++)
        scoring->outputs[output] = output;
    return LINEAL_OK;
}

static size_t rows_for(const Engine *engine, size_t cases) {
    return is_packed(engine) ? howmany(cases, CASES_IN_ROW) : cases;
}

lineal_status engine_create(const lineal_table *table, const lineal_settings *settings,
                            uint32_t terms, FitPolicy policy, Engine **result,
                            lineal_error *error) {
    Engine *engine = *result = calloc(1, sizeof *engine);
    if (!engine)
        return OUT_OF_MEMORY(error);
    engine->policy = policy;
    engine->settings = settings_or_defaults(settings);
    lineal_settings *resolved = &engine->settings;
    engine->scoring.own = &resolved->own;
    engine->has_readout = terms;
    if (terms) { /* a term is too short to repay compiling, trials or speculation */
        resolved->backend = resolved->backend == AUTO ? BACKEND_VECTOR : resolved->backend;
        resolved->tile = resolved->tile == AUTO ? TERM_TILE_ROWS : resolved->tile;
        resolved->speculate = OFF;
        resolved->cache = resolved->cache == OFF ? OFF : AUTO;
    }
    if (resolved->loss == LOSS_HAMMING && resolved->tile == AUTO)
        resolved->tile =
            MAX(PACKED_TILE_BYTES / sizeof(float) / table_value_count(table), LEAST_PACKED_TILE);
    Controller *controller = &engine->controller;
    *controller =
        (Controller){.free_backend = resolved->backend == AUTO,
                     .free_tile = resolved->tile == AUTO,
                     .free_threads = resolved->threads == AUTO,
                     .free_speculation = resolved->speculate == AUTO && resolved->skip_introns};
    TRY(scoring_for(&engine->scoring, resolved->loss, table, terms, error));
    if (resolved->registers != AUTO && resolved->registers < engine->scoring.width)
        return FAIL(error, LINEAL_BAD_SETTING, "--registers: %u %s need %u or more",
                    engine->scoring.width, table->classes ? "classes" : "targets",
                    engine->scoring.width);
    TRY(backend_resolve(resolved, &controller->fastest_backend, error));
    TRY(pool_create(resolved, &engine->pool, error));

    engine->region.topology = pool_topology(engine->pool);
    resolved->loss = resolved->loss == AUTO ? engine->scoring.loss : resolved->loss;
    resolved->threads = pool_size(engine->pool);
    resolved->pin = engine->region.topology->machine.pinned;
    engine->automatic_memory = resolved->cache_memory == AUTO;
    controller->most_threads = pool_size(engine->pool);
    if (resolved->backend == AUTO)
        resolved->backend = controller_first_backend(controller, rows_for(engine, table->rows));
    controller->running = controller->chosen = (Configuration){
        (int)resolved->backend, 0, controller->most_threads, resolved->speculate == ON};
    engine->advice = (CacheUse){.points = MAX(resolved->cache, 0)};
    engine->next = (Mode){controller->running, engine->advice};
    engine->shared_share = CACHE_MODEL_START;
    engine->locals = pool_take_for_workers(engine->pool, sizeof *engine->locals);
    return engine->locals ? engine_load(engine, table, NULL, table->rows, error)
                          : OUT_OF_MEMORY(error);
}

void engine_destroy(Engine *engine) {
    if (!engine)
        return;
    region_release(&engine->region);
    region_release(&engine->data);
    pool_destroy(engine->pool);
    free(engine);
}

const lineal_settings *engine_settings(const Engine *engine) {
    return &engine->settings;
}

const Scoring *engine_scoring(const Engine *engine) {
    return &engine->scoring;
}

const Columns *engine_columns(const Engine *engine, uint32_t worker) {
    return &engine->columns[worker];
}

Pool *engine_pool(const Engine *engine) {
    return engine->pool;
}

lineal_status engine_load(Engine *engine, const lineal_table *table, const size_t *rows,
                          size_t count, lineal_error *error) {
    size_t stride = engine->columns ? engine->columns->stride : 0;
    Region data = {.topology = pool_topology(engine->pool)};
    uint32_t workers = pool_size(engine->pool),
             segments = howmany(rows_for(engine, count), SEGMENT_ROWS);
    Columns *columns = region_take(&data, ANY_NODE, workers, sizeof *columns);
    double *partials =
        region_take(&data, ANY_NODE, (size_t)FEW_PROGRAMS * workers, segments * sizeof *partials);
    lineal_status status = data.failed ? OUT_OF_MEMORY(error)
                                       : columns_copy(table, rows, count, is_packed(engine),
                                                      engine->pool, &data, columns, error);
    region_release(status ? &data : &engine->data);
    if (status)
        return status;
    if (engine->automatic_memory && columns->stride > stride)
        engine->most_programs = 0; /* so that the arenas are sized again */
    engine->data = data;
    engine->columns = columns;
    engine->segments = segments;
    engine->schedule.partials = partials;
    engine_forget(engine);
    return LINEAL_OK;
}

static void take_population(Engine *engine, uint32_t programs) {
    Region *region = &engine->region;
    ProgramSet *sets[] = {&engine->current, &engine->previous};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        sets[i]->entries = region_take(region, ANY_NODE, programs, sizeof(Entry));
        sets[i]->losses = region_take(region, ANY_NODE, programs, sizeof(double));
        sets[i]->ranks = region_take(region, ANY_NODE, programs, sizeof(uint32_t));
    }
    Schedule *schedule = &engine->schedule;
    schedule->costs = region_take(region, ANY_NODE, programs, sizeof *schedule->costs);
    schedule->parents = region_take(region, ANY_NODE, programs, sizeof *schedule->parents);
    schedule->order = region_take(region, ANY_NODE, programs + 1, sizeof *schedule->order);
    schedule->bins = region_take(region, ANY_NODE, programs + 2, sizeof *schedule->bins);
}

/* What the population can use, up to an eighth of the memory. Pages are taken only when touched. */
static int64_t default_budget(const Engine *engine, uint32_t programs, uint32_t length) {
    const lineal_settings *settings = &engine->settings;
    double registers = engine->scoring.registers, points = MIN((double)settings->cache, length);
    if (settings->cache == AUTO)
        points =
            backend_table[settings->backend].tiled ? 0 : best_cache_points(length, registers, 1);
    double snapshot =
        registers * (double)engine->columns->stride * sizeof(float) + sizeof(Snapshot);
    double bytes = snapshots_per_point * programs * points * snapshot +
                   (double)SHARING_BYTES * pool_size(engine->pool) +
                   4.0 * (double)memo_size_for(programs, SIZE_MAX) * sizeof(MemoEntry);
    if (engine->has_readout && settings->cache != OFF)
        bytes += (double)programs * (double)readouts_bytes_per_program(engine);
    uint64_t most = memory_spare(pool_topology(engine->pool)->machine.memory) / 8;
    return (int64_t)roundup((uint64_t)MIN(bytes, (double)most), MIB);
}

/* The memo may have a quarter of the budget, and the workers share the rest. */
static void take_caches(Engine *engine, uint32_t programs, uint32_t length) {
    if (engine->automatic_memory)
        engine->settings.cache_memory = default_budget(engine, programs, length);
    size_t budget = (size_t)engine->settings.cache_memory;
    Memo *memo = &engine->memo;
    memo->count = engine->settings.memo ? memo_size_for(programs, budget / 4) : 0;
    memo->entries = region_take(&engine->region, INTERLEAVED, memo->count, sizeof(MemoEntry));
    size_t left = engine->settings.cache == OFF ? 0 : budget - memo->count * sizeof(MemoEntry);
    engine->arena_bytes = left / pool_size(engine->pool);
    for (uint32_t index = 0; index < pool_size(engine->pool); index++)
        engine->locals[index].memory = region_take(
            &engine->region, pool_worker(engine->pool, index)->node, engine->arena_bytes, 1);
}

static void take_worker_states(Engine *engine, uint32_t length) {
    const Controller *controller = &engine->controller;
    Region *region = &engine->region;
    for (uint32_t index = 0; index < pool_size(engine->pool); index++) {
        WorkerState *local = &engine->locals[index];
        int node = pool_worker(engine->pool, index)->node;
        for (int backend = controller->fastest_backend; backend != NO_BACKEND;
             backend = backend_table[backend].simpler)
            if (controller->free_backend || backend == controller->chosen.backend)
                local->workspaces[backend] =
                    backend_for(&engine->settings, backend)->open(engine->limits, region, node);
        if (engine->settings.speculate != OFF && engine->settings.skip_introns)
            local->speculation = speculation_open(backend_for(&engine->settings, BACKEND_VECTOR),
                                                  engine->limits, region, node);
        local->jobs = region_take(region, node, BATCH_JOBS, sizeof *local->jobs);
        local->tallies = region_take(region, node, BATCH_JOBS, sizeof *local->tallies);
        local->sums = region_take(region, node, BATCH_JOBS, sizeof *local->sums);
        local->traced =
            region_take(region, node, engine->limits.instructions + length, sizeof *local->traced);
    }
}

lineal_status engine_reserve(Engine *engine, uint32_t programs, uint32_t length, uint32_t registers,
                             lineal_error *error) {
    Scoring *scoring = &engine->scoring;
    if (programs <= engine->most_programs && length <= engine->most_length &&
        registers <= scoring->registers && scoring->width <= engine->limits.width)
        return LINEAL_OK;
    if (engine->has_readout &&
        readouts_scratch_bytes(engine) > (double)pool_topology(engine->pool)->machine.memory)
        return FAIL(error, LINEAL_NO_MEMORY,
                    "fitting %zu rows on %u threads takes %.1f GiB, which is more than there is; "
                    "lower --sample or --threads",
                    engine->columns->rows, pool_size(engine->pool),
                    readouts_scratch_bytes(engine) / 0x1p30);
    programs = MAX(programs, engine->most_programs);
    length = MAX(length, engine->most_length);
    scoring->registers = MAX(registers, scoring->registers);
    uint32_t moves = scoring->registers * (1 + MIN(length, MOST_SAVES / scoring->registers));
    engine->limits = (BatchLimits){BATCH_JOBS, LARGE_BATCH_INSTRUCTIONS + length + moves,
                                   scoring->registers, scoring->width};

    region_release(&engine->region);
    take_population(engine, programs);
    take_caches(engine, programs, length);
    take_worker_states(engine, length);
    if (engine->has_readout)
        readouts_open(engine, programs);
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
    rules->registers = scoring->registers;
    rules->skip_introns =
        engine->settings.skip_introns && !engine->has_readout; /* terms have none */
    rules->stride = engine->columns->stride;
    rules->outputs = (RegisterSet){0};
    for (uint32_t output = 0; output < scoring->width; output++)
        registers_add(&rules->outputs, scoring->outputs[output]);

    engine->current.count = engine->previous.count = 0;
    memo_clear(&engine->memo);
    engine_empty_arenas(engine);
}

void engine_empty_arenas(Engine *engine) {
    const TraceRules *rules = &engine->rules;
    for (uint32_t index = 0; engine->most_programs && index < pool_size(engine->pool); index++) {
        WorkerState *local = &engine->locals[index];
        local->arena =
            arena_over(local->memory, engine->arena_bytes, rules->registers * rules->stride);
    }
}
