/* The profiler's insides. */
#pragma once

#include <causal.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* For what one thread writes and others only look at. */
#define LOAD(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define STORE(object, value) atomic_store_explicit(&(object), value, memory_order_relaxed)

/* Per-phase arrays hold wait, other, and then the caller's phases. */
enum { SLOT_COUNT = CAUSAL_MAX_PHASES - CAUSAL_WAIT };

static inline int slot_of(int phase) {
    return phase - CAUSAL_WAIT;
}

/* A bit for each slot. */
typedef uint32_t PhaseSet;
enum { ALL_PHASES = (1 << SLOT_COUNT) - 1 };

static inline bool set_holds(PhaseSet set, int phase) {
    return set >> slot_of(phase) & 1;
}

/* Every phase but the spared ones owes `extra` nanoseconds of delay for each nanosecond of work. */
typedef struct {
    _Alignas(8) PhaseSet spared;
    float extra;
} Experiment;

/* How a stretch of time was measured: in full, or after a causal_sample that did or did not time
 * the parts. */
typedef enum { TIMED, SAMPLED, SKIPPED, TIMING_COUNT } Timing;

/* Waits are classed by the power of two of their nanoseconds, from 1 us to 30 ms. */
enum { SHORTEST_WAIT_BITS = 10, WAIT_CLASSES = 16 };

/* How long a thread took to wake in baselines, in nanoseconds, by the length of its sleep. */
typedef struct {
    float means[WAIT_CLASSES];
    uint8_t counts[WAIT_CLASSES];
    _Atomic uint64_t total;
} Waking;

void waking_add(Waking *waking, uint64_t slept, uint64_t latency);
/* The usual latency after such a sleep, or `otherwise` if baselines have shown none. */
double waking_expect(const Waking *waking, double slept, double otherwise);

struct causal_thread {
    _Alignas(128) causal_profiler *profiler;
    _Atomic int phase;
    atomic_bool busy;      /* joined, and not waiting */
    _Atomic uint64_t mark; /* time up to here is accounted for */
    double debt;           /* nanoseconds of delay owed; negative after an overshoot */
    Timing timing;
    uint32_t random;
    uint8_t samples[SLOT_COUNT]; /* counted only as far as the first few */

    /* Nanoseconds. Here a parent does not include its parts. */
    _Atomic uint64_t delayed, spent[TIMING_COUNT][SLOT_COUNT];

    Waking waking;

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
typedef struct Pieces Pieces;

struct causal_profiler {
    const char *const *phase_names;
    int phase_count, thread_count;
    int parents[CAUSAL_MAX_PHASES];
    PhaseSet families[SLOT_COUNT]; /* each phase with its parts */
    int cpus;                      /* that its creator may run on */
    atomic_bool crowded;           /* more threads than that have run */
    _Atomic uint64_t joins, leaves;
    _Atomic Experiment experiment;
    Pieces *_Atomic pieces; /* while a trial is being cut up */
    causal_thread *threads;
    causal_trial trial; /* the one under way */
    Window window;

    bool counting, recording;
    Counters *counters;
    causal_span *spans; /* all threads' */
    size_t span_capacity;
};

/* One of the caller's phases or parts. */
static inline bool is_phase(const causal_profiler *profiler, int phase) {
    return profiler && phase >= 0 && phase < profiler->phase_count;
}

/* A phase with its parts. Empty for a number that is no phase, CAUSAL_OTHER or CAUSAL_WAIT. */
PhaseSet family_of(const causal_profiler *profiler, int phase);

/* Those that have worked at least a tenth as long as the busiest. */
int running_threads(const causal_profiler *profiler);

/* Around a hook's system calls, which must neither cancel the thread nor change its errno. */
typedef struct {
    int cancel_state, error;
} CallerState;

static inline CallerState caller_save(void) {
    CallerState state = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state.cancel_state);
    return state;
}

static inline void caller_restore(CallerState state) {
    pthread_setcancelstate(state.cancel_state, &state.cancel_state);
    errno = state.error;
}

/* For the calling thread: opens its counters, books their advance to a phase, closes them. */
void counters_open(Counters *counters, int thread);
void counters_book(Counters *counters, int thread, int phase, uint64_t nanoseconds);
void counters_close(Counters *counters, int thread);
void counters_destroy(Counters *counters);

/* The seconds that a trial's threads worked. Without a profiler, no phase is a part. */
double total_work(const causal_profiler *profiler, const causal_trial *trial);

/* That work as it would be if the speedup of `experiment` were real, for each unit. */
double virtual_work(const causal_profiler *profiler, const causal_trial *trial,
                    const causal_trial *experiment);

/* From now on, threads serve the delays of this virtual speedup. */
void set_experiment(causal_profiler *profiler, int phase, double speedup);

/* Starts the trial's totals of work afresh. */
void trial_restart(causal_profiler *profiler);

void timeline_add(causal_thread *thread, causal_span span);

/* Forgets the visits so far, and waits for `visits` more. False if `deadline` comes first, or if
 * all threads have left. */
bool window_await(causal_profiler *profiler, uint64_t visits, uint64_t deadline);

/* One minus a trimmed ratio of sums, the variance of that, and its degrees of freedom. */
typedef struct {
    double value, variance, freedom;
} Trimmed;

/* Of one pair or more. The value is NaN without memory. */
Trimmed trimmed_saving(const double *before, const double *after, size_t count);

/* Of one value or more, which it sorts. */
double lower_median(double *values, size_t count);

/* Student's t at 97.5%, within 1% from two degrees of freedom up. */
static inline double student(double freedom) {
    return 1.96 + (2.4 + (3 + 3.2 / freedom) / freedom) / freedom;
}
