/* A study's insides: its workload, and the room for its results. */
#pragma once

#include "measure/replica.h"

enum { HALF_SPEED = LINEAL_SPEEDUPS / 2, MOST_WARNINGS = PHASE_COUNT + 1, MOST_TRIALS = 64 };

struct lineal_study {
    const lineal_table *table;
    lineal_settings settings, resolved;
    lineal_machine machine; /* without its workers */
    const lineal_checkpoint *start;
    int64_t first_generation;
    lineal_study_callback *callback;
    void *context;

    /* The experiment under way. */
    uint64_t began_at, reported_at;
    bool interrupted;
    Replicas replicas;

    lineal_profile profile;
    causal_profiler *profiler;
    causal_study *samples;
    lineal_phase phases[PHASE_COUNT];
    lineal_warning warnings[MOST_WARNINGS];
    lineal_verification verifications[PHASE_COUNT];
    const lineal_phase *phase_list[PHASE_COUNT];
    const lineal_warning *warning_list[MOST_WARNINGS];

    lineal_tuning tuning;
    lineal_settings tuned;
    lineal_trial trials[MOST_TRIALS];
    const lineal_trial *trial_list[MOST_TRIALS];
};

/* Checks the arguments of an experiment, and starts its clock. */
lineal_status study_begin(lineal_study *study, double seconds, lineal_error *error);
/* Returns `status`, or else LINEAL_INTERRUPTED if the callback asked for that. */
lineal_status study_end(lineal_study *study, lineal_status status, lineal_error *error);

/* Empties the study's replicas, and gives them `seconds` from now. `profiler` may be NULL. */
Replicas *study_replicas(lineal_study *study, double seconds, causal_profiler *profiler);
