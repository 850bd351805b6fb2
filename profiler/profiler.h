/* The profiler's insides. */
#pragma once

#include <causal.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Per-phase arrays hold wait, other, and then the caller's phases. */
enum { SLOT_COUNT = CAUSAL_MAX_PHASES - CAUSAL_WAIT };

static inline int slot_of(int phase) {
    return phase - CAUSAL_WAIT;
}

/* Every phase but `phase` owes `extra` nanoseconds of delay for each nanosecond of work. */
typedef struct {
    _Alignas(8) int32_t phase;
    float extra;
} Experiment;

struct causal_thread {
    _Alignas(128) causal_profiler *profiler;
    int phase;
    uint64_t mark; /* time up to here is accounted for */
    double debt;   /* nanoseconds of delay owed; negative after an overshoot */
    _Atomic uint64_t spent[SLOT_COUNT];
};

struct causal_profiler {
    const char *const *phase_names;
    int phase_count, thread_count;
    _Atomic Experiment experiment;
    causal_thread *threads;
};
