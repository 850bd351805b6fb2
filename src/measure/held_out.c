/* What advice that changes the result costs: runs with and without it, scored on held-out rows. */
#include "measure/study.h"

#include "base/error.h"
#include <math.h>

static const double held_out_share = 0.2;

/* Of a run's time, what its generations may take. The rest is for making its model. */
static const double searching_share = 0.7;

typedef struct {
    double score, seconds;
    int64_t generation; /* -1 if it has no score */
    bool finished;
} Outcome;

typedef struct {
    lineal_study *study;
    lineal_advice *const *changes;
    size_t count;
    lineal_settings settings;
    lineal_table *kept, *held_out;
    size_t seeds;
    int64_t last_generation; /* of every run; INT64_MAX unless the first could not finish */
    Outcome outcomes[MOST_GROUPS][1 + MOST_ADVICE]; /* by seed; the unchanged run comes first */
} Comparison;

static lineal_status score_model(const Comparison *comparison, lineal_run *run, Outcome *outcome,
                                 lineal_error *error) {
    lineal_model *model;
    lineal_score score = {0};
    TRY(lineal_run_model(run, LINEAL_CHOSEN, &model, error));
    const lineal_status status =
        lineal_model_predict(model, comparison->held_out, NULL, NULL, &score, error);
    lineal_model_destroy(model);
    const lineal_progress *progress = lineal_run_progress(run);
    *outcome = (Outcome){score.score, progress->seconds, progress->generation, progress->finished};
    return status;
}

/* A run that passes `seconds` has no score. One that passes `enough` is scored where it is, once it
 * has done a few generations. */
static lineal_status play(const Comparison *comparison, size_t index, double seconds, double enough,
                          Outcome *outcome, lineal_error *error) {
    const uint64_t start = monotonic_now();
    Replicas *replicas = study_replicas(comparison->study, seconds, NULL);
    replicas->table = comparison->kept;
    replicas->settings = &comparison->settings;
    const lineal_advice *change = index ? comparison->changes[index - 1] : NULL;
    Replica *replica =
        replicas_add(replicas, change ? PHRASE("%s %s", change->name, change->value).text : "");
    replica->optional = true;
    bool done = false;
    while (!done && replicas_next_chunk(replicas) && replica->run) {
        const lineal_progress *progress = lineal_run_progress(replica->run);
        replicas->chunk = MIN(replicas->chunk, (uint64_t)comparison->last_generation -
                                                   (uint64_t)progress->generation);
        if (!replica_play(replicas, 0, true, INFINITY))
            break;
        done = progress->finished || progress->generation == comparison->last_generation ||
               (progress->generation >= LEAST_GENERATIONS && seconds_since(start) > enough);
    }
    *outcome = (Outcome){.generation = -1};
    if (done)
        replicas->status = score_model(comparison, replica->run, outcome, &replicas->error);
    return replicas_close(replicas, error);
}

/* Holds out the rows that `lineal run --holdout 0.2` would with that seed. */
static lineal_status play_seed(Comparison *comparison, double seconds, lineal_error *error) {
    const uint64_t start = monotonic_now(),
                   seed =
                       ((uint64_t)comparison->study->settings.seed + comparison->seeds) & INT64_MAX;
    comparison->settings.seed = (int64_t)seed;
    TRY(lineal_table_split(comparison->study->table, held_out_share, seed, &comparison->kept,
                           &comparison->held_out, error));
    Outcome *outcomes = comparison->outcomes[comparison->seeds];
    /* The first run decides how far all go, and the changes may run over the time to match it. */
    const bool first = !comparison->seeds;
    const double enough =
        first ? searching_share * seconds / (double)(1 + comparison->count) : INFINITY;
    lineal_status status = play(comparison, 0, seconds, enough, outcomes, error);
    const double least = first ? 2 * seconds_since(start) : 0;
    if (!status && outcomes->generation >= 0) {
        if (!outcomes->finished)
            comparison->last_generation = outcomes->generation;
        for (size_t index = 1; !status && index <= comparison->count; index++)
            status = play(comparison, index, fmax(seconds - seconds_since(start), least), INFINITY,
                          &outcomes[index], error);
        comparison->seeds++;
    }
    lineal_table_destroy(comparison->kept);
    lineal_table_destroy(comparison->held_out);
    return status;
}

/* A run that finds an exact formula stops. One that finds it later, or never, can be faster in each
 * generation and still take longer. */
static void conclude(const Comparison *comparison, size_t index) {
    double scores[2][MOST_GROUPS], changes[MOST_GROUPS], seconds[2][MOST_GROUPS];
    size_t count = 0;
    bool ends_differ = false;
    for (size_t seed = 0; seed < comparison->seeds; seed++) {
        const Outcome *before = comparison->outcomes[seed], *after = before + index;
        if (after->generation < 0)
            continue;
        ends_differ |= before->generation != after->generation;
        seconds[0][count] = before->seconds;
        seconds[1][count] = after->seconds;
        scores[0][count] = before->score;
        scores[1][count] = after->score;
        changes[count++] = after->score - before->score;
    }
    if (!count)
        return;
    lineal_advice *advice = comparison->changes[index - 1];
    advice->held_out = (lineal_held_out){
        mean_of(scores[0], count).value, mean_of(scores[1], count).value, mean_of(changes, count),
        comparison->last_generation == INT64_MAX ? -1 : comparison->last_generation};
    if (!ends_differ)
        return;
    double savings[MOST_GROUPS];
    for (size_t i = 0; i < count; i++)
        savings[i] = (seconds[0][i] - seconds[1][i]) / mean_of(seconds[0], count).value;
    advice->saving = mean_of(savings, count);
}

lineal_status score_held_out(lineal_study *study, lineal_advice *const *changes, size_t count,
                             double seconds, lineal_error *error) {
    if (!count || study->table->rows < 2 || study->table->more_targets)
        return LINEAL_OK;
    Comparison comparison = {study, changes, count, study->settings, .last_generation = INT64_MAX};
    comparison.settings.loss = study->resolved.loss; /* part of the rows could choose another */
    const uint64_t start = monotonic_now();
    /* Another seed starts only if it is likely to end in time. */
    for (size_t seeds = 0; seeds == comparison.seeds && seeds < MOST_GROUPS && !study->interrupted;
         seeds++) {
        const double spent = seconds_since(start);
        if (spent + spent / (double)MAX(seeds, 1) > seconds)
            break;
        TRY(play_seed(&comparison, seconds - spent, error));
    }
    for (size_t index = 1; index <= count; index++)
        conclude(&comparison, index);
    return LINEAL_OK;
}
