/* Timing one workload under several speed settings, interleaved so that noise falls on all alike.
 */
#pragma once

#include "measure/replica.h"
#include "measure/statistics.h"

enum { MOST_ARMS = 24, MOST_REPEATS = 200 };

typedef struct {
    char settings[160];           /* as settings_apply takes them */
    double seconds[MOST_REPEATS]; /* of each whole run */
    lineal_work work;             /* of the last */
} Arm;

typedef struct {
    const lineal_table *table;
    const lineal_settings *settings;
    size_t repeats;
    bool new_seeds;            /* each repeat adds 1 to the seed */
    bool without_generation_0; /* it is run, but left out of seconds, nominal, executed and
                                  interpret */
    size_t arm_count;
    Arm arms[MOST_ARMS];
} Race;

void race_add_arm(Race *race, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Runs up to MOST_ARMS runs of as many generations to their end. In each chunk they go in a new
 * order, and the first decides the number of generations. */
void race_take_turns(lineal_run **runs, size_t count, Random *random);

/* Fails if the arms' digests differ. */
lineal_status race_run(Race *race, lineal_error *error);

/* How many times as fast as `baseline` an arm is, over the repeats. */
Estimate race_speedup(const Race *race, size_t baseline, size_t arm);
Estimate race_seconds(const Race *race, size_t arm);
