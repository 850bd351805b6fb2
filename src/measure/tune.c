/* Searching for the fastest speed settings: threads and cache together, then the others in turn. */
#include "measure/study.h"

#include "base/error.h"
#include <math.h>

enum { MOST_THREAD_ROWS = 6 };

/* Shares of the time that is left when each step starts. */
static const double grid_share = 0.45, backend_share = 0.2, tile_share = 0.35, rest_share = 0.35;

/* Shares of the whole time: for timing the run, and the least that a round after the grid
 * gets. */
static const double probing_share = 0.1, least_round_share = 0.1;

/* Generations lengthen as programs grow, and some trials are slower than the defaults. */
static const double forecast_margin = 2;

/* A smaller saving is not worth a config, nor a step away from an automatic setting. */
static const double least_saving = 0.01;

/* Tuning is worth so many times the run's length, and usually takes that within these bounds. */
static const double runs_worth = 20, least_seconds = 0.2, most_usual_seconds = 30;

typedef struct {
    lineal_study *study;
    double seconds;
    Phrase best; /* changes to the defaults */
    double best_saving;
    lineal_trial *winners[MOST_TRIALS]; /* the trials that those changes come from */
    size_t winner_count;
    double least_share; /* of all the time, that the round under way can count on */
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
    replicas_add(replicas, "");
    return replicas;
}

static void add_trial(const Search *search, int64_t threads, const char *name, const char *value) {
    lineal_study *study = search->study;
    assert(study->tuning.trial_count < MOST_TRIALS);
    lineal_trial *trial = &study->trials[study->tuning.trial_count];
    *trial = (lineal_trial){.threads = threads};
    snprintf(trial->name, sizeof trial->name, "%s", name);
    snprintf(trial->value, sizeof trial->value, "%.*s", (int)sizeof trial->value - 1, value);
    trial->is_default = !study->tuning.trial_count;
    study->trial_list[study->tuning.trial_count++] = trial;
    if (trial->is_default) /* timing it against itself would only show noise */
        trial->speed = 1;
    else if (threads)
        replicas_add(&study->replicas, PHRASE("threads %d %s %s", (int)threads, name, value).text);
    else
        replicas_add(&study->replicas, PHRASE("%s %s %s", search->best.text, name, value).text);
}

/* Where generations are long, the later trials of a round are left out so that the others get a
 * result. `slowness` is that of its trials, as far as their threads tell. */
static void fit_round(const Search *search, size_t first, double slowness) {
    Replicas *replicas = &search->study->replicas;
    const double each =
        least_replica_seconds(search->study, slowness * search->study->early_generation_seconds);
    const double fitting = fmax(replicas_seconds_left(replicas), 0) / each;
    for (size_t index = first + 1; index < replicas->count; index++)
        replicas->at[index].dropped = (double)(index + 1) > fitting;
    lineal_tuning *tuning = &search->study->tuning;
    if (fitting < (double)replicas->count)
        tuning->seconds_needed =
            fmax(tuning->seconds_needed,
                 forecast_margin * each * (double)replicas->count / search->least_share);
}

/* Plays the run once for a study, and forecasts its length unless it ends soon. A generation that
 * is cut short counts as whole. */
static lineal_status time_run(lineal_study *study, double seconds, lineal_error *error) {
    if (study->run_seconds > 0)
        return LINEAL_OK;
    Replicas *replicas = study_replicas(study, seconds, NULL);
    replicas_add(replicas, "");
    double played = 0, generations = 0;
    bool finished = false;
    while (!finished && replicas_next_chunk(replicas)) {
        const lineal_progress *progress = lineal_run_progress(replicas->at->run);
        const uint64_t start = monotonic_now();
        const bool whole = replica_play(replicas, 0, true, INFINITY) > 0,
                   early = generations < LEAST_GENERATIONS;
        played += seconds_since(start);
        generations = (double)(progress->generation + 1 - study->first_generation + !whole);
        finished = progress->finished;
        const lineal_work *work = lineal_run_work(replicas->at->run);
        study->cache_bytes = (double)(work->arena_bytes + work->memo_bytes);
        if (early)
            study->early_generation_seconds = played / generations;
        if (!whole || (!early && runs_worth * played > most_usual_seconds))
            break;
    }
    const int64_t limit = study->resolved.generations;
    const double all = finished             ? generations
                       : limit == UNLIMITED ? INFINITY
                                            : (double)(limit + 1 - study->first_generation);
    if (generations > 0)
        study->run_seconds = study->setup_seconds + played * all / generations;
    return replicas_close(replicas, error);
}

static double seconds_worth(const lineal_study *study) {
    return fmax(runs_worth * study->run_seconds, least_seconds);
}

/* The replicas from `first` on are the latest trials. One before them is the best so far, which
 * runs again so that all are judged on the same generations. */
static lineal_status play_round(Search *search, size_t first, double slowness,
                                lineal_error *error) {
    lineal_study *study = search->study;
    Replicas *replicas = &study->replicas;
    fit_round(search, first, slowness);
    const bool fits = first == replicas->count || !replicas->at[first].dropped;
    lineal_status status = fits ? replicas_eliminate(replicas, error) : LINEAL_OK;
    study->tuning.measured |= !isnan(replicas->at->saving.value);
    if (first > 1 && !isnan(replicas->at[1].saving.value))
        search->best_saving = fmax(replicas->at[1].saving.value, 0);
    const size_t earlier_winners = search->winner_count;
    for (size_t index = first; !status && index < replicas->count; index++) {
        const Replica *replica = &replicas->at[index];
        lineal_trial *trial = &study->trials[study->tuning.trial_count + index - replicas->count];
        trial->speed = 1 / (1 - replica->saving.value);
        if (!replica->dropped && replica->saving.value > search->best_saving + least_saving) {
            search->best = replica->changes;
            search->best_saving = replica->saving.value;
            search->winner_count = trial->threads ? 0 : earlier_winners;
            search->winners[search->winner_count++] = trial;
        }
    }
    return status;
}

/* The rows are all CPUs, one for each core, and then halves. */
static lineal_status search_grid(Search *search, lineal_error *error) {
    const lineal_settings *given = &search->study->settings;
    lineal_tuning *tuning = &search->study->tuning;
    int64_t rows[MOST_THREAD_ROWS] = {0}, threads = search->study->resolved.threads;
    do {
        rows[tuning->rows++] = threads;
        threads =
            threads > search->study->machine.cores ? search->study->machine.cores : threads / 2;
        threads = tuning->rows + 1 == MOST_THREAD_ROWS ? MIN(threads, 1) : threads;
    } while (threads && given->threads == AUTO);
    char caches[][16] = {"auto", "off", "1", "2", "4", "8"};
    lineal_settings_get(given, "cache", caches[0], sizeof caches[0]);
    /* A readout keeps terms or does not, and has no cache points. */
    tuning->columns = given->cache != AUTO              ? 1
                      : search->study->resolved.readout ? 2
                                                        : COUNT_OF(caches);

    const double others_seconds = seconds_left(search) * (1 - grid_share);
    lineal_status status = LINEAL_OK;
    for (size_t row = 0; !status && row < tuning->rows; row++) {
        search->least_share = grid_share / (double)tuning->rows;
        begin_round(search, (seconds_left(search) - others_seconds) / (double)(tuning->rows - row));
        for (size_t column = 0; column < tuning->columns; column++)
            add_trial(search, rows[row], "cache", caches[column]);
        status = play_round(search, 1, (double)rows[0] / (double)rows[row], error);
    }
    return status;
}

/* The rows have fewer and fewer threads, and the first two columns are the automatic cache and
 * none.
 */
static void find_worth(lineal_study *study) {
    lineal_tuning *tuning = &study->tuning;
    const lineal_trial *worth = NULL;
    for (size_t row = tuning->rows; row-- > 0;) {
        const lineal_trial *trial = &study->trials[row * tuning->columns];
        if (worth ? are_worth_more(trial->speed / worth->speed,
                                   (double)trial->threads / (double)worth->threads)
                  : trial->threads == 1 && trial->speed > 0)
            worth = trial;
    }
    tuning->threads_worth = worth ? (unsigned)worth->threads : 0;
    tuning->cache_bytes = study->cache_bytes;
    tuning->cache_speed = tuning->columns > 1 ? 1 / study->trials[1].speed : NAN;
}

/* Each change is a name and a value, with a NULL name where it does not apply. */
static lineal_status try_changes(Search *search, const char *const changes[][2], size_t count,
                                 double share, lineal_error *error) {
    Replicas *replicas = begin_round(search, seconds_left(search) * share);
    search->least_share = least_round_share;
    if (*search->best.text)
        replicas_add(replicas, search->best.text);
    const size_t first = replicas->count;
    for (size_t i = 0; i < count; i++)
        if (changes[i][0] && !setting_given(&search->study->settings, changes[i][0]) &&
            study_can_apply(search->study, changes[i][0], changes[i][1]))
            add_trial(search, 0, changes[i][0], changes[i][1]);
    return replicas->count > first ? play_round(search, first, 1, error) : LINEAL_OK;
}

/* The back end goes first, because the best tile depends on it. */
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
    if (!status && best.backend != BACKEND_SCALAR)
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
    lineal_status status =
        search->best_saving > 0 ? replicas_eliminate(replicas, error) : LINEAL_OK;
    study->tuning.confirmation = best->saving;
    study->tuning.better = best->saving.low > 0 && best->saving.value > least_saving;
    for (size_t i = 0; i < search->winner_count; i++)
        search->winners[i]->won = study->tuning.better;
    study->tuned = study->tuning.better ? best_settings(search) : study->settings;
    return status;
}

lineal_status lineal_study_tuning_seconds(lineal_study *study, double *seconds,
                                          lineal_error *error) {
    REQUIRE(seconds, error);
    TRY(study_begin(study, most_usual_seconds, error));
    const lineal_status status = time_run(study, probing_share * most_usual_seconds, error);
    *seconds = fmin(seconds_worth(study), most_usual_seconds);
    return study_end(study, status, error);
}

lineal_status lineal_study_tune(lineal_study *study, double seconds, const lineal_tuning **tuning,
                                lineal_error *error) {
    REQUIRE(tuning, error);
    *tuning = NULL;
    TRY(study_begin(study, seconds, error));
    study->tuning = (lineal_tuning){&study->tuned, .trials = study->trial_list};
    Search search = {study, seconds};
    TRY(time_run(study, probing_share * seconds, error));
    study->tuning.run_seconds = study->run_seconds;
    study->tuning.seconds_worth = seconds_worth(study);
    TRY(search_grid(&search, error));
    find_worth(study);
    TRY(search_others(&search, error));
    TRY(confirm(&search, error));
    *tuning = &study->tuning;
    return study_end(study, LINEAL_OK, error);
}
