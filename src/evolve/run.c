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

/* A unit of size must lower the loss by this many rows' worth of it, and by this share at least. A
 * discriminant's loss moves less than a squared error does. */
static const double handicap_rows = 1.5, least_handicap = 0.0005, handicap_for_classes = 0.2;

/* Below these losses only size counts: an error of this share of the target's spread, which is
 * about what float32 resolves, or for classes this many rows' worth. */
static const double exact_error = 1e-5, class_floor_rows = 4;

static const double first_generation_grace = 0.5; /* seconds */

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
    run->findings = region_take(region, ANY_NODE, pool_size(run->engine.pool), sizeof(Findings));
    run->sizes = region_take(region, ANY_NODE, run->population, sizeof *run->sizes);
    front_open(&run->front, run->language.longest, region);
    if (region->failed)
        return OUT_OF_MEMORY(error);
    return engine_reserve(&run->engine, run->population, run->language.longest,
                          run->language.registers, error);
}

/* Copies a stretch of the problem's rows to each node. */
static lineal_status copy_rows(lineal_run *run, size_t first, size_t count, Columns **columns,
                               lineal_error *error) {
    Pool *pool = run->engine.pool;
    size_t *rows = calloc(count + 1, sizeof *rows);
    *columns = region_take(&run->region, ANY_NODE, pool_size(pool), sizeof **columns);
    for (size_t i = 0; rows && i < count; i++)
        rows[i] = first + i;
    lineal_status status = rows && *columns ? columns_copy(run->problem.scaled, rows, count, pool,
                                                           &run->region, *columns, error)
                                            : OUT_OF_MEMORY(error);
    free(rows);
    return status;
}

static lineal_status set_up_readout(lineal_run *run, lineal_error *error) {
    const Problem *problem = &run->problem;
    const lineal_settings *settings = &run->engine.settings;
    const double rows = (double)problem->search_rows;
    run->language.table = problem->scaled;
    run->language.rows = (uint32_t)MIN(problem->search_rows, UINT32_MAX);
    run->handicap_rate = settings->parsimony * fmax(handicap_rows / rows, least_handicap) *
                         (run->table->classes ? handicap_for_classes : 1);
    run->loss_floor = run->table->classes ? class_floor_rows / rows
                      : settings->loss == LOSS_SQUARED
                          ? exact_error * exact_error * problem->variance + 1e-30
                          : exact_error * sqrt(problem->variance) + 1e-30;
    Pool *pool = run->engine.pool;
    Region *region = &run->region;
    const size_t fitted = MIN(problem->scaled->rows, MOST_FITTED_ROWS);
    const Backend *interpreter = backend_for(settings, MIN(settings->backend, BACKEND_VECTOR));
    for (int parity = 0; parity < 2; parity++)
        run->handicaps[parity] = region_take(region, ANY_NODE, run->population, sizeof(float));
    run->workshops = region_take(region, ANY_NODE, pool_size(pool), sizeof *run->workshops);
    for (uint32_t index = 0; !region->failed && index < pool_size(pool); index++)
        run->workshops[index] = workshop_open(interpreter, &run->language, run->table->classes,
                                              fitted, region, pool_worker(pool, index)->node);
    lineal_status status = region->failed ? OUT_OF_MEMORY(error)
                                          : copy_rows(run, 0, fitted, &run->fitting_columns, error);
    return status ? status
                  : copy_rows(run, problem->search_rows, problem->validation_rows,
                              &run->validation_columns, error);
}

static lineal_status open_engine(lineal_run *run, const lineal_settings *settings,
                                 lineal_error *error) {
    if (!settings->readout)
        return engine_open(&run->engine, run->table, settings, 0, error);
    lineal_status status = problem_prepare(&run->problem, run->table, settings, error);
    if (status)
        return status;
    lineal_table searched = *run->problem.scaled;
    searched.rows = run->problem.search_rows;
    return engine_open(&run->engine, &searched, settings, settings->readout, error);
}

static lineal_status set_up(lineal_run *run, lineal_settings settings, lineal_error *error) {
    lineal_status status = parameters_resolve(&settings, run->table, error);
    if (!status)
        status = open_engine(run, &settings, error);
    if (status)
        return status;
    run->language = language_for(&settings, run->table->features, run->engine.scoring.width);
    run->grace = first_generation_grace;
    run->population = settings.population;
    /* Any elitism keeps at least one program, provided that another is left to vary. */
    run->elites = (uint32_t)round(settings.elitism * run->population);
    if (settings.elitism > 0 && !run->elites && run->population > 1)
        run->elites = 1;
    run->worst_elite = WORST_STANDING;
    run->progress = (lineal_progress){.generation = -1, .best_loss = INFINITY};
    status = take_memory(run, error);
    return status || !has_readout(run) ? status : set_up_readout(run, error);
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
    problem_clear(&run->problem);
    free(run);
}

static uint64_t time_after(double seconds) {
    return causal_now() + (uint64_t)(MIN(MAX(seconds, 0), 1e9) * 1e9);
}

static void evolve(lineal_run *run, uint64_t generations) {
    double limit = run->engine.settings.time_limit;
    double grace = run->progress.generation < 0 ? run->grace : 0;
    run->engine.deadline = limit > 0 ? time_after(limit + grace - run->progress.seconds) : 0;
    if (run->progress.generation < 0)
        front_empty(&run->front);
    run->generations_left = generations;
    do {
        run->going = true;
        pool_employ(run->engine.pool, run->engine.next.version.threads);
        pool_run(run->engine.pool, evolve_generations, run);
    } while (run->regrouping);
    uint64_t end = run->engine.abandoned ? causal_now() : run->ended_at;
    run->progress.seconds += (double)(end - run->started_at) * 1e-9;
}

void run_restore(lineal_run *run, int64_t generation) {
    Engine *engine = &run->engine;
    causal_profiler *profiler = pool_profiler(engine->pool);
    run->progress.generation = generation - 1;
    run->generations_left = 1;
    run->going = run->restoring = true;
    pool_use_profiler(engine->pool, NULL);
    pool_run(engine->pool, evolve_generations, run);
    pool_use_profiler(engine->pool, profiler);
    run->restoring = false;
    run_note_front(run);
    for (uint32_t index = 0; index < pool_size(engine->pool); index++)
        engine->desks[index].work = engine->desks[index].settled = (lineal_work){0};
    engine->stages[0].first = (uint64_t)generation;
    for (size_t stage = 1; stage < engine->stage_count; stage++)
        engine->stages[stage].first += (uint64_t)generation;
}

lineal_status lineal_run_advance(lineal_run *run, uint64_t generations, double seconds) {
    if (run->progress.finished)
        return LINEAL_OK;
    run->pause_at = seconds > 0 ? time_after(seconds) : 0;
    generations = generations ? generations : UINT64_MAX;
    /* Generation 0 has a deadline of its own. */
    bool first_alone = run->progress.generation < 0 && run->engine.settings.time_limit > 0;
    evolve(run, first_alone ? 1 : generations);
    if (first_alone && generations > 1 && !run->engine.abandoned && !run->progress.finished)
        evolve(run, generations - 1);
    if (!run->engine.abandoned)
        return LINEAL_OK;
    if (run->progress.generation < 0)
        salvage_first_generation(run);
    if (atomic_exchange(&run->engine.interrupted, false))
        return LINEAL_INTERRUPTED;
    run->progress.finished = true;
    return LINEAL_OK;
}

void lineal_run_interrupt(lineal_run *run) {
    run->engine.interrupted = true;
}

double loss_for_user(const lineal_run *run, double loss) {
    double scale = has_readout(run) ? run->problem.scales[run->table->features] : 1;
    return run->engine.scoring.loss == LOSS_SQUARED ? loss / scale / scale : loss / scale;
}

void run_note_front(lineal_run *run) {
    Front *front = &run->front;
    front_settle(front);
    run->has_chosen = false;
    if (!front->count)
        return;
    const Champion *best = front_member(front, front->count - 1);
    lineal_progress *progress = &run->progress;
    progress->best_loss = loss_for_user(run, best->loss);
    progress->best_size = best->size;
    progress->best_generation = best->generation;
    if (!front->milestone_count ||
        progress->best_loss < front->milestones[front->milestone_count - 1].loss)
        front_add_milestone(front,
                            (lineal_milestone){best->generation, progress->best_loss, best->size});
}

const lineal_milestone *lineal_run_milestone(const lineal_run *run, size_t index) {
    return index < run->front.milestone_count ? &run->front.milestones[index] : NULL;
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
