/* Making a run: its rows, its islands and its memory. */
#include "search/run.h"

#include "base/error.h"
#include "search/parameters.h"
#include "search/phases.h"
#include "search/ranks.h"
#include <math.h>

/* Bytes of bookkeeping for each program, here and in the engine, rounded up. */
enum { PROGRAM_OVERHEAD_BYTES = 256 };

/* A unit of size must lower the loss by this many rows' worth of it, and by this share at least. A
 * discriminant's loss moves less than a squared error does. */
static const double handicap_rows = 1.5, least_handicap = 0.0005, handicap_for_classes = 0.2;

/* Below these losses only size counts: an error of this share of the target's spread, which is
 * about what float32 resolves, or for classes this many rows' worth. */
static const double exact_error = 1e-5, class_floor_rows = 4;

static const double first_generation_grace = 0.5; /* seconds */

static void take_islands(lineal_run *run) {
    const lineal_settings *settings = &run->engine.settings;
    Region *region = &run->region;
    run->islands = region_take(region, ANY_NODE, run->island_count, sizeof *run->islands);
    for (uint32_t island = 0; !region->failed && island < run->island_count; island++) {
        run->islands[island].worst_elite = WORST_STANDING;
        front_open(&run->islands[island].front, run->language.longest, region);
    }
    run->island_digests = region_take(region, ANY_NODE, settings->islands, sizeof(IslandDigest));
    run->mail = region_take(region, ANY_NODE, run->island_count + 1, parcel_bytes(run));
    if (has_ranks(run)) {
        run->outgoing = region_take(region, ANY_NODE, 1, ranks_exchange_bytes(run));
        run->gathered =
            region_take(region, ANY_NODE, settings->ranks.count, ranks_exchange_bytes(run));
    }
}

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
    run->findings = region_take(region, ANY_NODE, pool_size(run->engine.pool) + run->island_count,
                                sizeof(Findings));
    run->sizes = region_take(region, ANY_NODE, run->population, sizeof *run->sizes);
    front_open(&run->front, run->language.longest, region);
    take_islands(run);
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
        run->workshops[index] =
            workshop_open(settings, interpreter, &run->language, run->table->classes, fitted,
                          region, pool_worker(pool, index)->node);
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

static void copy_step(lineal_run *run, const Worker *worker, void *context) {
    (void)context;
    copy_phase(run, worker, pool_share(worker, run->population));
}

static void select_step(lineal_run *run, const Worker *worker, void *context) {
    (void)context;
    select_phase(run, worker, pool_share(worker, run->population));
}

static lineal_status set_up(lineal_run *run, lineal_settings settings, lineal_error *error) {
    lineal_status status = parameters_resolve(&settings, run->table, error);
    if (!status)
        status = open_engine(run, &settings, error);
    if (status)
        return status;
    run->language = language_for(&settings, run->table->features, run->engine.scoring.width);
    language_add_own(&run->language, &run->engine.settings.own);
    run->steps[PHASE_COPY].function = copy_step;
    run->steps[PHASE_SELECT].function = select_step;
    run->grace = first_generation_grace;
    run->first_island = first_island_of(&settings, settings.ranks.own);
    run->island_count = first_island_of(&settings, settings.ranks.own + 1) - run->first_island;
    run->island_size = settings.population;
    run->population = run->island_size * run->island_count;
    /* Any elitism keeps at least one program, provided that another is left to vary. */
    run->elites = (uint32_t)round(settings.elitism * run->island_size);
    if (settings.elitism > 0 && !run->elites && run->island_size > 1)
        run->elites = 1;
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
