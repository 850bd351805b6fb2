/* A study's insides. */
#pragma once

#include "profiler.h"

/* Seconds for each pair. The last two compare the threads' work alone, without delays or waiting:
 * it should not move, and the further it does, the more a prediction rests on correcting for that.
 */
enum { TIME_BEFORE, TIME_AFTER, WORK_EXPECTED, WORK_FOUND, SERIES_COUNT };

/* The pairs of one phase at one speedup. */
typedef struct {
    double *series[SERIES_COUNT];
    size_t pairs, capacity;
    uint64_t units; /* of the experiments */
} Cell;

enum { MOST_CELLS = CAUSAL_MAX_PHASES * CAUSAL_SPEEDUPS, HALF_SPEED = CAUSAL_SPEEDUPS / 2 };

struct causal_study {
    causal_profiler *profiler;
    causal_work *work;
    void *context;

    Cell cells[MOST_CELLS]; /* by phase, then speedup */
    int round[MOST_CELLS];  /* the cells in this round's order */
    int left_in_round;
    unsigned short random[3];
    uint64_t deadline;
    double seconds;

    /* Totals of the baselines. */
    double worked[SLOT_COUNT], baseline_seconds;
    uint64_t baseline_units, pairs;
};

static inline const Cell *cell_at(const causal_study *study, int phase, int step) {
    return &study->cells[phase * CAUSAL_SPEEDUPS + step];
}

static inline double speedup_at(int step) {
    return (double)step / CAUSAL_SPEEDUPS;
}
