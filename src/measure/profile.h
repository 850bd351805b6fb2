/* The causal profile of a workload. */
#pragma once

#include "measure/troupe.h"

enum { MOST_WARNINGS = 2 * PHASE_COUNT + 3, SENTENCE_SIZE = 512 };

typedef struct {
    const lineal_table *table;
    const lineal_settings *settings;
    double seconds;
    const char *events;                                      /* for causal_count_events */
    const atomic_bool *cancelled;                            /* may be NULL */
    void (*on_progress)(void *context, double seconds_more); /* may be NULL */
    void *context;
    const lineal_checkpoint *start; /* NULL for generation 0 */
} StudyRequest;

typedef struct {
    lineal_settings settings;  /* resolved */
    causal_profiler *profiler; /* holds the counters and the timeline */
    causal_study *study;
    double seconds;

    int64_t first_generation;
    int64_t generations; /* it measured up to this, `passes` times over or else once */
    size_t passes;
    char digest[33];
    uint64_t measured_generations, counted_generations;
    double generation_seconds; /* about how long one takes */

    double cpu_granted; /* CPU time that the workers got, over the time that they wanted */
    double bandwidth_use[PHASE_COUNT]; /* memory traffic during a phase, over what the machine can
                                          do */

    int limiting_phase; /* -1 if the data cannot tell */
    char verdict[SENTENCE_SIZE];
    char warnings[MOST_WARNINGS][SENTENCE_SIZE];
    size_t warning_count;
} Profile;

/* Call profile_clear after a failure too. */
lineal_status profile_measure(Profile *profile, const StudyRequest *request, lineal_error *error);
void profile_clear(Profile *profile);

/* Fills in the verdict and the warnings. */
void profile_conclude(Profile *profile, const lineal_machine *machine);
