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

    bool counting, recording;
    causal_span *spans;
    size_t span_count;
};

/* The progress of the trial under way, guarded by `lock`. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t reached;
    atomic_bool open;
    uint64_t visits, awaited;
    uint64_t first, last; /* the times of those visits */
} Window;

typedef struct Counters Counters;

struct causal_profiler {
    const char *const *phase_names;
    int phase_count, thread_count;
    int cpus; /* that its creator may run on */
    _Atomic Experiment experiment;
    causal_thread *threads;
    causal_trial trial; /* the one under way */
    Window window;

    bool counting, recording;
    Counters *counters;
    causal_span *spans; /* all threads' */
    size_t span_capacity;
};

/* For the calling thread: opens its counters, books their advance to a phase, closes them. */
void counters_open(Counters *counters, int thread);
void counters_book(Counters *counters, int thread, int phase);
void counters_close(Counters *counters, int thread);
void counters_destroy(Counters *counters);

/* A trial's work as it would be if the speedup of `experiment` were real, in seconds for each unit.
 */
double virtual_work(const causal_trial *trial, const causal_trial *experiment);

/* Starts the trial's totals of work afresh. */
void trial_restart(causal_profiler *profiler);

void timeline_add(causal_thread *thread, causal_span span);

/* Forgets the visits so far, and waits for `visits` more. False if `deadline` comes first. */
bool window_await(Window *window, uint64_t visits, uint64_t deadline);
