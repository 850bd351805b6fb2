/* Searching for the fastest speed settings: threads and cache together, then the others in turn. */
#include "measure/tune.h"

#include "base/error.h"
#include "search/parameters.h"
#include <math.h>

/* Shares of the time that is left when each step starts. */
static const double grid_share = 0.45, backend_share = 0.2, tile_share = 0.35, rest_share = 0.35;

/* A smaller saving is not worth a config, nor a step away from an automatic setting. */
static const double least_saving = 0.01;

typedef struct {
    Tuning *tuning;
    const StudyRequest *request;
    lineal_machine *machine;
    uint64_t deadline;
    lineal_settings best;
    double best_saving;
    bool measured;                      /* some contest gave a result */
    Candidate candidates[MOST_MEMBERS]; /* the first is always the defaults */
} Search;

static double seconds_left(const Search *search) {
    return ((double)search->deadline - (double)causal_now()) * 1e-9;
}

static double speed_of(const Candidate *candidate) {
    return 1 / (1 - candidate->saving.value);
}

static lineal_status hold_contest(Search *search, size_t count, double seconds,
                                  lineal_error *error) {
    lineal_status status = contest_run(search->candidates, count, seconds, search->request, error);
    search->measured = search->measured || !isnan(search->candidates[0].saving.value);
    return status;
}

static void consider(Search *search, const Candidate *candidate) {
    if (!candidate->dropped && candidate->saving.value > search->best_saving + least_saving) {
        search->best = candidate->settings;
        search->best_saving = candidate->saving.value;
    }
}

/* All CPUs, one for each core, and then halves. */
static void lay_out_grid(Tuning *tuning, const lineal_settings *given,
                         const lineal_machine *machine) {
    static const int64_t caches[CACHE_COLUMNS] = {AUTO, OFF, 1, 2, 4, 8};
    int64_t threads = (int64_t)machine->worker_count;
    do {
        tuning->threads[tuning->rows++] = threads;
        threads = threads > machine->cores ? machine->cores : threads / 2;
        threads = tuning->rows + 1 == MOST_THREAD_ROWS ? MIN(threads, 1) : threads;
    } while (threads && given->threads == AUTO);
    do
        tuning->caches[tuning->columns] =
            given->cache == AUTO ? caches[tuning->columns] : given->cache;
    while (++tuning->columns < CACHE_COLUMNS && given->cache == AUTO);
}

static lineal_status search_grid(Search *search, lineal_error *error) {
    Tuning *tuning = search->tuning;
    lay_out_grid(tuning, &search->candidates[0].settings, search->machine);
    double others_seconds = seconds_left(search) * (1 - grid_share);
    lineal_status status = LINEAL_OK;
    for (size_t row = 0; !status && row < tuning->rows; row++) {
        for (size_t column = 0; column < tuning->columns; column++) {
            lineal_settings *settings = &search->candidates[1 + column].settings;
            *settings = search->candidates[0].settings;
            settings->threads = tuning->threads[row];
            settings->cache = tuning->caches[column];
        }
        status = hold_contest(
            search, 1 + tuning->columns,
            (seconds_left(search) - others_seconds) / (double)(tuning->rows - row), error);
        for (size_t column = 0; !status && column < tuning->columns; column++) {
            tuning->speeds[row][column] = speed_of(&search->candidates[1 + column]);
            consider(search, &search->candidates[1 + column]);
        }
    }
    return status;
}

/* Each change is a name and a value, or NULLs where it does not apply. The best so far runs again,
 * so that all are judged on the same generations. */
static lineal_status try_changes(Search *search, const char *const changes[][2], size_t count,
                                 double share, lineal_error *error) {
    Tuning *tuning = search->tuning;
    OtherTrial *trials = tuning->others + tuning->other_count;
    size_t entered = 2;
    search->candidates[1].settings = search->best;
    for (size_t i = 0; i < count; i++) {
        if (!changes[i][0] || setting_given(&search->candidates[0].settings, changes[i][0]))
            continue;
        search->candidates[entered].settings = search->best;
        lineal_settings_set(&search->candidates[entered++].settings, changes[i][0], changes[i][1],
                            NULL);
        snprintf(tuning->others[tuning->other_count++].change, sizeof trials->change, "%s %s",
                 changes[i][0], changes[i][1]);
    }
    if (entered == 2)
        return LINEAL_OK;
    lineal_status status = hold_contest(search, entered, seconds_left(search) * share, error);
    search->best_saving = fmax(search->candidates[1].saving.value, 0);
    for (size_t i = 2; !status && i < entered; i++) {
        trials[i - 2].speed = speed_of(&search->candidates[i]);
        consider(search, &search->candidates[i]);
    }
    return status;
}

static bool runs_native(const Search *search) {
    lineal_settings settings = search->best;
    int fastest;
    return !backend_resolve(&settings, &fastest, NULL) && fastest == BACKEND_NATIVE;
}

static bool has_fixed_tile(const Search *search) {
    lineal_settings settings = search->best;
    return !parameters_resolve(&settings, search->request->table, NULL) && settings.readout;
}

/* The back end goes first, because the best tile depends on it. */
static lineal_status search_others(Search *search, lineal_error *error) {
    size_t rows = search->request->table->rows;
    const char *const backends[][2] = {{"backend", "vector"},
                                       {runs_native(search) ? "backend" : NULL, "native"},
                                       {rows <= ROW_GRAIN ? "backend" : NULL, "scalar"}};
    lineal_status status = try_changes(search, backends, COUNT_OF(backends), backend_share, error);
    const char *const tiles[][2] = {
        {rows > 128 ? "tile" : NULL, "128"},   {rows > 128 ? "tile" : NULL, "256"},
        {rows > 256 ? "tile" : NULL, "512"},   {rows > 512 ? "tile" : NULL, "1024"},
        {rows > 1024 ? "tile" : NULL, "2048"}, {rows > 2048 ? "tile" : NULL, "4096"}};
    if (!status && search->best.backend != BACKEND_SCALAR && !has_fixed_tile(search))
        status = try_changes(search, tiles, COUNT_OF(tiles), tile_share, error);
    const char *const rest[][2] = {{search->best.ops >> LINEAL_IF_LESS ? "speculate" : NULL, "on"},
                                   {widest_isa() > ISA_AVX2 ? "isa" : NULL, "avx2"},
                                   {search->machine->nodes > 1 ? "placement" : NULL, "compact"},
                                   {search->best.cache != OFF ? "cache-memory" : NULL, "2M"},
                                   {search->best.cache != OFF ? "cache-memory" : NULL, "32M"}};
    return status ? status : try_changes(search, rest, COUNT_OF(rest), rest_share, error);
}

/* The best of many noisy trials looks better than it is, so only fresh ones count. */
static lineal_status confirm(Search *search, lineal_error *error) {
    Tuning *tuning = search->tuning;
    search->candidates[1].settings = search->best;
    search->candidates[1].saving = (causal_estimate){NAN, NAN, NAN, 0};
    lineal_status status =
        search->best_saving > 0 ? hold_contest(search, 2, seconds_left(search), error) : LINEAL_OK;
    causal_estimate saving = tuning->confirmation = search->candidates[1].saving;
    tuning->better = saving.low > 0 && saving.value > least_saving;
    tuning->winner = search->candidates[tuning->better].settings;
    if (tuning->better)
        snprintf(tuning->verdict, sizeof tuning->verdict,
                 "The best settings take %.1f%% less time than the defaults (%.1f to %.1f%%), in "
                 "fresh trials.",
                 100 * saving.value, 100 * saving.low, 100 * saving.high);
    else
        snprintf(tuning->verdict, sizeof tuning->verdict,
                 "The best settings found are no better than the defaults%s.",
                 search->measured
                     ? ""
                     : ", but the time was too short to measure any: raise --time-limit");
    return status;
}

lineal_status tune_search(Tuning *tuning, const StudyRequest *request, lineal_error *error) {
    Search *search = calloc(1, sizeof *search);
    if (!search)
        return OUT_OF_MEMORY(error);
    *tuning = (Tuning){0};
    search->tuning = tuning;
    search->request = request;
    search->deadline = causal_now() + (uint64_t)(request->seconds * 1e9);
    search->best = search->candidates[0].settings = settings_or_defaults(request->settings);
    lineal_status status = lineal_machine_describe(request->settings, &search->machine, error);
    if (!status)
        status = search_grid(search, error);
    if (!status)
        status = search_others(search, error);
    if (!status)
        status = confirm(search, error);
    lineal_machine_destroy(search->machine);
    free(search);
    return status;
}
