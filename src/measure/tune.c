/* Searching for the fastest speed settings: threads and cache together, then the others in turn. */
#include "measure/study.h"

#include "base/error.h"
#include <math.h>

enum { MOST_THREAD_ROWS = 6 };

/* Shares of the time that is left when each step starts. */
static const double grid_share = 0.45, backend_share = 0.2, tile_share = 0.35, rest_share = 0.35;

/* A smaller saving is not worth a config, nor a step away from an automatic setting. */
static const double least_saving = 0.01;

typedef struct {
    lineal_study *study;
    double seconds;
    Phrase best; /* changes to the defaults */
    double best_saving;
} Search;

static double seconds_left(const Search *search) {
    return search->seconds - seconds_since(search->study->began_at);
}

static lineal_settings best_settings(const Search *search) {
    lineal_settings settings = search->study->settings;
    settings_apply(&settings, search->best.text, NULL);
    return settings;
}

/* The first replica is always the defaults. */
static Replicas *begin_round(const Search *search, double seconds) {
    Replicas *replicas = study_replicas(search->study, seconds, NULL);
    replicas->count = 1;
    return replicas;
}

static void add_trial(const Search *search, int64_t threads, const char *name, const char *value) {
    lineal_study *study = search->study;
    assert(study->tuning.trial_count < MOST_TRIALS);
    lineal_trial *trial = &study->trials[study->tuning.trial_count];
    *trial = (lineal_trial){.threads = threads};
    snprintf(trial->name, sizeof trial->name, "%s", name);
    snprintf(trial->value, sizeof trial->value, "%s", value);
    study->trial_list[study->tuning.trial_count++] = trial;
    if (threads)
        replicas_add(&study->replicas, PHRASE("threads %d %s %s", (int)threads, name, value).text);
    else
        replicas_add(&study->replicas, PHRASE("%s %s %s", search->best.text, name, value).text);
}

/* The replicas from `first` on are the latest trials. One before them is the best so far, which
 * runs again so that all are judged on the same generations. */
static lineal_status play_round(Search *search, size_t first, lineal_error *error) {
    lineal_study *study = search->study;
    const Replicas *replicas = &study->replicas;
    lineal_status status = replicas_eliminate(&study->replicas, error);
    study->tuning.measured |= !isnan(replicas->at->saving.value);
    if (first > 1)
        search->best_saving = fmax(replicas->at[1].saving.value, 0);
    for (size_t index = first; !status && index < replicas->count; index++) {
        const Replica *replica = &replicas->at[index];
        study->trials[study->tuning.trial_count - replicas->count + index].speed =
            1 / (1 - replica->saving.value);
        if (!replica->dropped && replica->saving.value > search->best_saving + least_saving) {
            search->best = replica->changes;
            search->best_saving = replica->saving.value;
        }
    }
    return status;
}

/* The rows are all CPUs, one for each core, and then halves. */
static lineal_status search_grid(Search *search, lineal_error *error) {
    const lineal_settings *given = &search->study->settings;
    lineal_tuning *tuning = &search->study->tuning;
    int64_t rows[MOST_THREAD_ROWS] = {0}, threads = (int64_t)search->study->machine.worker_count;
    do {
        rows[tuning->rows++] = threads;
        threads =
            threads > search->study->machine.cores ? search->study->machine.cores : threads / 2;
        threads = tuning->rows + 1 == MOST_THREAD_ROWS ? MIN(threads, 1) : threads;
    } while (threads && given->threads == AUTO);
    char caches[][16] = {"auto", "off", "1", "2", "4", "8"};
    lineal_settings_get(given, "cache", caches[0], sizeof caches[0]);
    tuning->columns = given->cache == AUTO ? COUNT_OF(caches) : 1;

    const double others_seconds = seconds_left(search) * (1 - grid_share);
    lineal_status status = LINEAL_OK;
    for (size_t row = 0; !status && row < tuning->rows; row++) {
        begin_round(search, (seconds_left(search) - others_seconds) / (double)(tuning->rows - row));
        for (size_t column = 0; column < tuning->columns; column++)
            add_trial(search, rows[row], "cache", caches[column]);
        status = play_round(search, 1, error);
    }
    return status;
}

/* Each change is a name and a value, with a NULL name where it does not apply. */
static lineal_status try_changes(Search *search, const char *const changes[][2], size_t count,
                                 double share, lineal_error *error) {
    Replicas *replicas = begin_round(search, seconds_left(search) * share);
    replicas_add(replicas, search->best.text);
    for (size_t i = 0; i < count; i++)
        if (changes[i][0] && !setting_given(&search->study->settings, changes[i][0]))
            add_trial(search, 0, changes[i][0], changes[i][1]);
    return replicas->count > 2 ? play_round(search, 2, error) : LINEAL_OK;
}

/* The back end goes first, because the best tile depends on it. A readout fixes the tile. */
static lineal_status search_others(Search *search, lineal_error *error) {
    const size_t rows = search->study->table->rows;
    lineal_settings best = best_settings(search);
    int fastest;
    const bool native = !backend_resolve(&best, &fastest, NULL) && fastest == BACKEND_NATIVE;
    const char *const backends[][2] = {{"backend", "vector"},
                                       {native ? "backend" : NULL, "native"},
                                       {rows <= ROW_GRAIN ? "backend" : NULL, "scalar"}};
    lineal_status status = try_changes(search, backends, COUNT_OF(backends), backend_share, error);
    best = best_settings(search);
    const char *const tiles[][2] = {
        {rows > 128 ? "tile" : NULL, "128"},   {rows > 128 ? "tile" : NULL, "256"},
        {rows > 256 ? "tile" : NULL, "512"},   {rows > 512 ? "tile" : NULL, "1024"},
        {rows > 1024 ? "tile" : NULL, "2048"}, {rows > 2048 ? "tile" : NULL, "4096"}};
    if (!status && best.backend != BACKEND_SCALAR && !search->study->resolved.readout)
        status = try_changes(search, tiles, COUNT_OF(tiles), tile_share, error);
    const char *const rest[][2] = {
        {best.ops & operators_with(OPERATOR_GUARDS) ? "speculate" : NULL, "on"},
        {widest_isa() > ISA_AVX2 ? "isa" : NULL, "avx2"},
        {search->study->machine.nodes > 1 ? "placement" : NULL, "compact"},
        {best.cache != OFF ? "cache-memory" : NULL, "2M"},
        {best.cache != OFF ? "cache-memory" : NULL, "32M"}};
    return status ? status : try_changes(search, rest, COUNT_OF(rest), rest_share, error);
}

/* The best of many noisy trials looks better than it is, so only fresh ones count. */
static lineal_status confirm(const Search *search, lineal_error *error) {
    lineal_study *study = search->study;
    Replicas *replicas = begin_round(search, seconds_left(search));
    Replica *best = replicas_add(replicas, search->best.text);
    best->saving = (lineal_estimate){NAN, NAN, NAN};
    lineal_status status =
        search->best_saving > 0 ? replicas_eliminate(replicas, error) : LINEAL_OK;
    study->tuning.confirmation = best->saving;
    study->tuning.better = best->saving.low > 0 && best->saving.value > least_saving;
    study->tuned = study->tuning.better ? best_settings(search) : study->settings;
    return status;
}

lineal_status lineal_study_tune(lineal_study *study, double seconds, const lineal_tuning **tuning,
                                lineal_error *error) {
    if (!tuning)
        return FAIL(error, LINEAL_BAD_SETTING, "the place for the tuning is NULL");
    *tuning = NULL;
    lineal_status status = study_begin(study, seconds, error);
    if (status)
        return status;
    study->tuning = (lineal_tuning){&study->tuned, .trials = study->trial_list};
    Search search = {study, seconds};
    status = search_grid(&search, error);
    if (!status)
        status = search_others(&search, error);
    if (!status)
        status = confirm(&search, error);
    *tuning = status ? NULL : &study->tuning;
    return study_end(study, status, error);
}
