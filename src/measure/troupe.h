/* Replicas that play the same chunk in turn under one profiler, and start the run again whenever
 * it ends, until their time is up. */
#pragma once

#include "measure/replica.h"

enum { MOST_MEMBERS = 8 };

typedef struct {
    const lineal_settings *settings;
    uint32_t redundant_copies, redundant_rankings;
    PhaseStep steps[PHASE_COUNT]; /* those that the redundant work repeats */
    lineal_run *run;
    bool retired;
} Member;

/* Start from zero, with the first group of fields set. */
typedef struct {
    const lineal_table *table;
    causal_profiler *profiler;
    uint64_t deadline;            /* of causal_now */
    const atomic_bool *cancelled; /* may be NULL */
    size_t count;
    Member members[MOST_MEMBERS];
    double chunk_seconds;           /* 0 for the profiler's */
    double patience;                /* seconds after which a chunk is given up; 0 for none */
    bool adaptive;                  /* replicas adapt on their own, as real runs do */
    const lineal_checkpoint *start; /* NULL for generation 0 */

    uint64_t chunk;            /* generations */
    double generation_seconds; /* the least in the last chunk */
    lineal_status status;
    lineal_error error;

    int64_t reached; /* the furthest generation, and the digest there */
    char digest[33];
    size_t passes; /* whole runs */
} Troupe;

/* Sizes the next chunk. False once the time is up, or after a failure. */
bool troupe_cue(Troupe *troupe);

/* Plays the chunk, and returns its seconds; 0 if it was cut short, and `deadline` is then 0 too
 * unless it was patience that ran out. */
double troupe_play(Troupe *troupe, size_t member, bool instrumented);

/* Takes any member but the first out for good. */
void troupe_retire(Troupe *troupe, size_t member);

/* Ends the replicas. Returns troupe->status. */
lineal_status troupe_disband(Troupe *troupe, lineal_error *error);
