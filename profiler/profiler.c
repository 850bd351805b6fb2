/* Making a profiler, and reading its totals. */
#include "profiler.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

causal_profiler *causal_create(const char *const *phase_names, int phases, int threads) {
    if (phases < 1 || phases > CAUSAL_MAX_PHASES || threads < 1)
        return NULL;
    causal_profiler *profiler = calloc(1, sizeof *profiler);
    causal_thread *records = aligned_alloc(_Alignof(causal_thread), threads * sizeof *records);
    if (!profiler || !records) {
        free(profiler);
        free(records);
        return NULL;
    }
    memset(records, 0, threads * sizeof *records);
    for (int index = 0; index < threads; index++)
        records[index].profiler = profiler;
    profiler->phase_names = phase_names;
    profiler->phase_count = phases;
    profiler->thread_count = threads;
    profiler->threads = records;
    cpu_set_t allowed;
    profiler->cpus = sched_getaffinity(0, sizeof allowed, &allowed) ? threads : CPU_COUNT(&allowed);
    pthread_mutex_init(&profiler->window.lock, NULL);
    pthread_cond_init(&profiler->window.reached, NULL);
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

double causal_seconds(const causal_profiler *profiler, int thread, int phase) {
    if (!profiler || phase < CAUSAL_WAIT || phase >= profiler->phase_count)
        return 0;
    uint64_t nanoseconds = 0;
    for (int index = 0; index < profiler->thread_count; index++)
        if (thread < 0 || thread == index)
            nanoseconds += profiler->threads[index].spent[slot_of(phase)];
    return (double)nanoseconds * 1e-9;
}
