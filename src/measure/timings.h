/* The times of repeated runs, kept slice by slice so that two sets can be compared through noise.
 */
#pragma once

#include "measure/statistics.h"
#include "pool/phases.h"

enum { MOST_SLICES = 32, MOST_TIMED_REPEATS = 1000 };

/* Wall time, and then the accounts but for migration. */
enum { MEASURE_COUNT = 1 + ACCOUNT_MIGRATE };

/* After those, a slice keeps the times of two fixed pieces of work: one that follows the clock
 * speed alone, and one that also slows when something else shares the core. */
enum { CLOCK_PROBE = MEASURE_COUNT, CROWDING_PROBE, FIRST_PART_MEASURE };

/* Last come the parts, which are NaN if they were read from a file that has none. */
enum { SLICE_VALUES = FIRST_PART_MEASURE + PART_COUNT };

static inline size_t measure_of(int phase) {
    return phase < PHASE_COUNT ? 1 + phase : FIRST_PART_MEASURE + phase - PHASE_COUNT;
}

static inline const char *measure_name(size_t measure) {
    return measure ? account_names[measure - 1] : "total";
}

/* A slice is the same generations in every repeat. */
typedef struct {
    size_t repeats, slices;
    double (*seconds)[MOST_SLICES][SLICE_VALUES]; /* by repeat; the owner frees it */
} Timings;

/* Records what the run has spent since the slice before, in the repeat under way. */
void timings_record(Timings *timings, size_t slice, lineal_run *run);

double timings_total(const Timings *timings, size_t repeat, size_t measure);

/* The time of a run that nothing disturbs. */
double timings_quiet(const Timings *timings, size_t measure);

/* After over before, with a 95% interval that is NaN unless both have several repeats. On the
 * same machine, a difference in clock speed is taken out, and one in crowding widens the interval.
 */
lineal_estimate timings_ratio(const Timings *before, const Timings *after, size_t measure,
                              bool same_machine);

/* How much more crowded the core was in the quiet slices of `after`, as a ratio. */
double timings_crowding(const Timings *before, const Timings *after);
