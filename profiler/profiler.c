/* Making a profiler, and reading its totals. */
#include "profiler.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* Linux has no more thread ids than this. */
enum { MOST_THREADS = 1 << 22 };

static bool parents_come_first(const int *parents, int phases) {
    for (int phase = 0; parents && phase < phases; phase++)
        if (parents[phase] < CAUSAL_OTHER || parents[phase] >= phase)
            return false;
    return true;
}

static void nest(causal_profiler *profiler, const int *parents) {
    for (int phase = CAUSAL_WAIT; phase < profiler->phase_count; phase++) {
        if (phase >= 0)
            profiler->parents[phase] = parents ? parents[phase] : CAUSAL_OTHER;
        int holder = phase;
        do
            profiler->families[slot_of(holder)] |= 1U << slot_of(phase);
        while ((holder = causal_parent(profiler, holder)) >= 0);
    }
}

causal_profiler *causal_create(const char *const *phase_names, int phases, int threads) {
    return causal_create_nested(phase_names, NULL, phases, threads);
}

causal_profiler *causal_create_nested(const char *const *phase_names, const int *parents,
                                      int phases, int threads) {
    if (!phase_names || phases < 1 || phases > CAUSAL_MAX_PHASES || threads < 1 ||
        threads > MOST_THREADS || !parents_come_first(parents, phases))
        return NULL;
    causal_profiler *profiler = calloc(1, sizeof *profiler);
    causal_thread *records = aligned_alloc(_Alignof(causal_thread), threads * sizeof *records);
    if (!profiler || !records) {
        free(profiler);
        free(records);
        return NULL;
    }
    memset(records, 0, threads * sizeof *records);
    for (int index = 0; index < threads; index++) {
        records[index].profiler = profiler;
        records[index].random = (uint32_t)index;
    }
    profiler->phase_names = phase_names;
    profiler->phase_count = phases;
    profiler->thread_count = threads;
    profiler->threads = records;
    nest(profiler, parents);
    cpu_set_t allowed;
    profiler->cpus = sched_getaffinity(0, sizeof allowed, &allowed) ? threads : CPU_COUNT(&allowed);
    pthread_mutex_init(&profiler->window.lock, NULL);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&profiler->window.reached, &steady);
    pthread_condattr_destroy(&steady);
    causal_now(); /* calibrates the clock outside any phase */
    return profiler;
}

void causal_destroy(causal_profiler *profiler) {
    if (!profiler)
        return;
    pthread_mutex_destroy(&profiler->window.lock);
    pthread_cond_destroy(&profiler->window.reached);
    counters_destroy(profiler->counters);
    free(profiler->spans);
    free(profiler->threads);
    free(profiler);
}

int causal_parent(const causal_profiler *profiler, int phase) {
    return is_phase(profiler, phase) ? profiler->parents[phase] : CAUSAL_OTHER;
}

PhaseSet family_of(const causal_profiler *profiler, int phase) {
    bool known = profiler && phase >= CAUSAL_WAIT && phase < profiler->phase_count;
    return known ? profiler->families[slot_of(phase)] : 0;
}

static double spent_in(const causal_thread *thread, Timing timing, int phase) {
    uint64_t nanoseconds = 0;
    for (PhaseSet left = family_of(thread->profiler, phase); left; left &= left - 1)
        nanoseconds += LOAD(thread->spent[timing][__builtin_ctz(left)]);
    return (double)nanoseconds;
}

static double nanoseconds_in(const causal_thread *thread, int phase) {
    const causal_profiler *profiler = thread->profiler;
    double sampled = spent_in(thread, SAMPLED, phase);
    double total = spent_in(thread, TIMED, phase) + sampled + spent_in(thread, SKIPPED, phase);
    for (int holder = phase; sampled > 0 && (holder = causal_parent(profiler, holder)) >= 0;)
        total += (double)LOAD(thread->spent[SKIPPED][slot_of(holder)]) * sampled /
                 spent_in(thread, SAMPLED, holder);
    return total;
}

double causal_seconds(const causal_profiler *profiler, int thread, int phase) {
    double nanoseconds = 0;
    for (int index = 0; profiler && index < profiler->thread_count; index++)
        if (thread < 0 || thread == index)
            nanoseconds += nanoseconds_in(&profiler->threads[index], phase);
    return nanoseconds * 1e-9;
}

static double nanoseconds_worked(const causal_thread *thread) {
    double sum = 0;
    for (int timing = 0; timing < TIMING_COUNT; timing++)
        for (int slot = slot_of(CAUSAL_OTHER); slot < SLOT_COUNT; slot++)
            sum += (double)LOAD(thread->spent[timing][slot]);
    return sum;
}

int running_threads(const causal_profiler *profiler) {
    double most = 0;
    int count = 0;
    for (int index = 0; index < profiler->thread_count; index++)
        most = fmax(most, nanoseconds_worked(&profiler->threads[index]));
    for (int index = 0; index < profiler->thread_count; index++)
        count += 10 * nanoseconds_worked(&profiler->threads[index]) > most;
    return count;
}
