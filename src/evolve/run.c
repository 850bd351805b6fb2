/* The run handle. */
#include "evolve/run.h"

#include "base/error.h"
#include "evolve/parameters.h"
#include <inttypes.h>
#include <math.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* Bytes of bookkeeping for each program, here and in the engine, rounded up. */
enum { PROGRAM_OVERHEAD_BYTES = 256 };

static lineal_status take_memory(lineal_run *run, lineal_error *error) {
    Region *region = &run->region;
    region->topology = pool_topology(run->engine.pool);
    size_t program_bytes = run->language.longest * sizeof(lineal_instruction);
    double needed = (double)run->population * (double)(3 * program_bytes + PROGRAM_OVERHEAD_BYTES);
    if (needed > (double)region->topology->machine.memory)
        return FAIL(error, LINEAL_NO_MEMORY,
                    "%u programs of %u instructions need %.1f GiB, and there are %.1f; lower "
                    "--population or --length",
                    run->population, run->language.longest, needed / 0x1p30,
                    (double)region->topology->machine.memory / 0x1p30);

    /* Each worker is the first to touch its own share, which puts that on its node. */
    run->programs[0] = region_take(region, ANY_NODE, run->population, program_bytes);
    run->programs[1] = region_take(region, ANY_NODE, run->population, program_bytes);
    run->spare = region_take(region, ANY_NODE, run->population, program_bytes);
    run->choices = region_take(region, ANY_NODE, run->population, sizeof *run->choices);
    run->shortlists = region_take(region, ANY_NODE, run->population, sizeof *run->shortlists);
    run->shortlist_size =
        region_take(region, ANY_NODE, pool_size(run->engine.pool), sizeof(uint32_t));
    run->best = region_take(region, ANY_NODE, 1, program_bytes);
    if (region->failed)
        return OUT_OF_MEMORY(error);
    return engine_reserve(&run->engine, run->population, run->language.longest,
                          run->language.registers, error);
}

static lineal_status set_up(lineal_run *run, lineal_settings settings, lineal_error *error) {
    lineal_status status = parameters_resolve(&settings, run->table->classes, error);
    if (!status)
        status = engine_open(&run->engine, run->table, &settings, error);
    if (status)
        return status;
    run->language = language_for(&settings, run->table->features, run->engine.scoring.width);
    run->population = settings.population;
    /* Any elitism keeps at least one program, provided that another is left to vary. */
    run->elites = (uint32_t)round(settings.elitism * run->population);
    if (settings.elitism > 0 && !run->elites && run->population > 1)
        run->elites = 1;
    run->worst_elite = WORST_STANDING;
    run->progress = (lineal_progress){.generation = -1, .best_loss = INFINITY};
    return take_memory(run, error);
}

lineal_status lineal_run_create(const lineal_table *table, const lineal_settings *settings,
                                lineal_run **result, lineal_error *error) {
    lineal_run *run = *result = calloc(1, sizeof *run);
    if (!run)
        return OUT_OF_MEMORY(error);
    run->table = table;
    lineal_status status = set_up(run, settings_or_defaults(settings), error);
    if (status) {
        lineal_run_destroy(run);
        *result = NULL;
    }
    return status;
}

void lineal_run_destroy(lineal_run *run) {
    if (!run)
        return;
    region_release(&run->region);
    engine_close(&run->engine);
    free(run);
}

static uint64_t time_after(double seconds) {
    return causal_now() + (uint64_t)(MIN(MAX(seconds, 0), 1e9) * 1e9);
}

static void evolve(lineal_run *run, uint64_t generations) {
    double limit = run->engine.settings.time_limit;
    bool limited = limit > 0 && (run->progress.generation >= 0 || run->impatient);
    run->engine.deadline = limited ? time_after(limit - run->progress.seconds) : 0;
    run->generations_left = generations;
    do {
        run->going = true;
        pool_employ(run->engine.pool, run->engine.next.version.threads);
        pool_run(run->engine.pool, evolve_generations, run);
    } while (run->regrouping);
    uint64_t end = run->engine.abandoned ? causal_now() : run->ended_at;
    run->progress.seconds += (double)(end - run->started_at) * 1e-9;
}

lineal_status lineal_run_advance(lineal_run *run, uint64_t generations, double seconds) {
    if (run->progress.finished)
        return LINEAL_OK;
    run->pause_at = seconds > 0 ? time_after(seconds) : 0;
    generations = generations ? generations : UINT64_MAX;
    /* The time limit spares generation 0, so that there is always a result. */
    bool first_alone = run->progress.generation < 0 && run->engine.settings.time_limit > 0;
    evolve(run, first_alone ? 1 : generations);
    if (first_alone && generations > 1 && !run->engine.abandoned && !run->progress.finished)
        evolve(run, generations - 1);
    if (!run->engine.abandoned)
        return LINEAL_OK;
    if (atomic_exchange(&run->engine.interrupted, false))
        return LINEAL_INTERRUPTED;
    run->progress.finished = true;
    return LINEAL_OK;
}

void lineal_run_interrupt(lineal_run *run) {
    run->engine.interrupted = true;
}

const lineal_progress *lineal_run_progress(const lineal_run *run) {
    return &run->progress;
}

const lineal_work *lineal_run_work(lineal_run *run) {
    return engine_work(&run->engine);
}

const lineal_stage *lineal_run_stage(const lineal_run *run, size_t index) {
    return engine_stage(&run->engine, index);
}

const lineal_settings *lineal_run_settings(const lineal_run *run) {
    return &run->engine.settings;
}

const char *lineal_run_digest(lineal_run *run) {
    const Cohort *cohort = &run->engine.current;
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    for (uint32_t slot = 0; slot < cohort->count; slot++) {
        const Entry *entry = &cohort->entries[slot];
        XXH3_128bits_update(&state, &entry->length, sizeof entry->length);
        XXH3_128bits_update(&state, entry->code, entry->length * sizeof *entry->code);
        XXH3_128bits_update(&state, &cohort->losses[slot], sizeof(double));
    }
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    snprintf(run->digest, sizeof run->digest, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return run->digest;
}
