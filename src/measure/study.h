/* A study's insides: its workload, and the room for its results. */
#pragma once

#include "measure/replica.h"

enum { HALF_SPEED = LINEAL_SPEEDUPS / 2, MOST_TRIALS = 64 };
enum { MOST_WARNINGS = PHASE_COUNT + PHASE_AND_PART_COUNT + 3 };
enum { LEAST_GENERATIONS = 6 };
enum { MOST_ADVICE = 7, MOST_VERIFICATIONS = PHASE_COUNT + 2 };

/* A forecast, with the room for what it points to. */
typedef struct {
    lineal_forecast forecast;
    lineal_phase phases[PHASE_AND_PART_COUNT];
    const lineal_phase *phase_list[PHASE_AND_PART_COUNT];
} StoredForecast;

struct lineal_study {
    const lineal_table *table;
    lineal_settings settings, resolved;
    lineal_machine machine; /* without its workers */
    const lineal_checkpoint *start;
    int64_t first_generation;
    int64_t usual_threads; /* what auto gives */
    double setup_seconds;  /* of one replica */
    lineal_study_callback *callback;
    void *context;

    /* The experiment under way. */
    uint64_t began_at, reported_at;
    bool interrupted;
    Replicas replicas;

    lineal_profile profile;
    causal_profiler *profiler;
    causal_study *samples;
    lineal_phase phases[PHASE_AND_PART_COUNT];
    lineal_warning warnings[MOST_WARNINGS];
    lineal_verification verifications[MOST_VERIFICATIONS];
    lineal_advice advice[MOST_ADVICE];
    Phrase advised_values[MOST_ADVICE];
    const lineal_phase *phase_list[PHASE_AND_PART_COUNT];
    const lineal_warning *warning_list[MOST_WARNINGS];
    const lineal_verification *verification_list[MOST_VERIFICATIONS];
    const lineal_advice *advice_list[MOST_ADVICE];

    lineal_forecasts forecasts;
    StoredForecast stored_forecasts[LINEAL_MOST_FORECASTS];
    const lineal_forecast *forecast_list[LINEAL_MOST_FORECASTS];

    /* Under the given settings: the mean of the first generations, and the whole run. Both are 0
     * until a tuning has timed them. */
    double early_generation_seconds, run_seconds;
    double cache_bytes; /* likewise */
    lineal_tuning tuning;
    lineal_settings tuned;
    lineal_trial trials[MOST_TRIALS];
    const lineal_trial *trial_list[MOST_TRIALS];
};

/* Checks the arguments of an experiment, and starts its clock. */
lineal_status study_begin(lineal_study *study, double seconds, lineal_error *error);
lineal_status study_begin_after_profile(lineal_study *study, double seconds, lineal_error *error);
/* Returns `status`, or else LINEAL_INTERRUPTED if the callback asked for that. */
lineal_status study_end(lineal_study *study, lineal_status status, lineal_error *error);

/* False if a run would say that this setting has no effect. */
bool study_can_apply(const lineal_study *study, const char *name, const char *value);

/* Empties the study's replicas, and gives them `seconds` from now. `profiler` may be NULL. */
Replicas *study_replicas(lineal_study *study, double seconds, causal_profiler *profiler);

/* Lists the first `count` of the study's advice in its profile, the best first (advice.c). */
void advice_rank(lineal_study *study, size_t count);

/* Scores the models of runs with and without each of these changes, on as many seeds as `seconds`
 * allow (held_out.c). Where a change moves the generation at which runs stop, it also replaces the
 * saving with that of the whole runs. */
lineal_status score_held_out(lineal_study *study, lineal_advice *const *changes, size_t count,
                             double seconds, lineal_error *error);

/* What a replica needs for a saving with an interval: its start and a few generations. */
static inline double least_replica_seconds(const lineal_study *study, double generation_seconds) {
    return study->setup_seconds + LEAST_GENERATIONS * generation_seconds;
}
