/* Replicas: runs of one workload that take turns, a chunk of generations at a time, and start again
 * whenever the run ends.
 *
 * Speed settings never change results, so replicas do the same work from the same state in every
 * chunk, and each pair of timings differs only by what the study varies and by noise. */
#pragma once

#include "base/phrase.h"
#include "measure/scheduling.h"
#include "measure/statistics.h"
#include "search/experiment.h"

enum { MOST_REPLICAS = 24, MOST_REPEATS = 200 };

typedef struct {
    Phrase changes;  /* to the common settings, as settings_apply takes them */
    bool own_result; /* they change the result, so its digest is not compared */
    bool optional;   /* if they do not fit the other settings, it is dropped and nothing fails */
    Forecasting forecast; /* for workers in virtual time */
    size_t leader;        /* under a profiler: the replica whose choice of cache it follows */
    int replaced_phase;
    PhaseStep step; /* takes the place of that phase's, unless its function is NULL */

    lineal_run *run; /* NULL once it is dropped */
    PhaseStep own_step;
    bool dropped;

    lineal_estimate saving;       /* against the first; NaN until a caller has estimated it */
    double seconds[MOST_REPEATS]; /* replicas_repeat: of each whole run */
    lineal_work work;             /* and of the last */
    Scheduled scheduled;          /* likewise, if the scheduler is watched */
} Replica;

/* Start from zero, set what is needed of the first group, and add the replicas. */
typedef struct {
    const lineal_table *table;
    const lineal_settings *settings;
    size_t repeats;                 /* for replicas_repeat */
    bool without_generation_0;      /* likewise: not in seconds, nominal, executed and interpret */
    bool watches_scheduler;         /* likewise */
    bool new_seeds;                 /* each pass adds 1 to the seed */
    const lineal_checkpoint *start; /* NULL for generation 0 */
    causal_profiler *profiler;      /* with none, they adapt on their own, as real runs do */
    double chunk_seconds;           /* of the fastest */
    uint64_t deadline;              /* of monotonic_now; 0 for none */
    bool (*may_go_on)(void *context);
    void *context;

    size_t count;
    Replica at[MOST_REPLICAS];
    size_t order[MOST_REPLICAS]; /* shuffled for each chunk */
    Random random;
    uint64_t chunk;            /* generations */
    double generation_seconds; /* the least in this chunk */
    lineal_status status;
    lineal_error error;

    int64_t reached; /* the furthest generation, and the digest there */
    char digest[33];
    size_t passes; /* whole runs */
} Replicas;

Replica *replicas_add(Replicas *replicas, const char *changes);

static inline double replicas_seconds_left(const Replicas *replicas) {
    return ((double)replicas->deadline - (double)monotonic_now()) * 1e-9;
}

/* Sizes the next chunk, and draws its order. False once the time is up, or after a failure. */
bool replicas_next_chunk(Replicas *replicas);

/* Plays the chunk and returns its seconds, or 0 if the deadline came or `patience` seconds passed.
 * Under a profiler, it runs without hooks unless it is `instrumented`. */
double replica_play(Replicas *replicas, size_t index, bool instrumented, double patience);

/* Takes any but the first out for good. */
void replica_drop(Replica *replica);

/* Ends the runs. Fails if one could not start, or if their digests differ. */
lineal_status replicas_close(Replicas *replicas, lineal_error *error);

/* Times `repeats` whole runs of each replica, and closes them. Stopping early is
 * LINEAL_INTERRUPTED. */
lineal_status replicas_repeat(Replicas *replicas, lineal_error *error);
/* The medians of those: how many times as fast as `baseline` one is, and how long it takes. */
lineal_estimate replica_speedup(const Replicas *replicas, size_t baseline, size_t index);
lineal_estimate replica_seconds(const Replicas *replicas, size_t index);

/* Times chunks until the deadline, or until only the first replica is left, and closes them. */
lineal_status replicas_eliminate(Replicas *replicas, lineal_error *error);

/* Fails unless both have reached the same population. */
lineal_status replicas_agree(lineal_run *a, lineal_run *b, lineal_error *error);

/* The seconds of `work` that went on instructions and inner products that `alone` did without. */
double seconds_of_extra_work(const lineal_work *work, const lineal_work *alone);

/* Sets the settings in "name value name value ...". */
lineal_status settings_apply(lineal_settings *settings, const char *pairs, lineal_error *error);

/* The same for valid settings, leaving alone those that were given already. */
void settings_prefer(lineal_settings *settings, const char *pairs);
