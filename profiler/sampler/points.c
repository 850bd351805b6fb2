/* What the macros of causal_progress.h call. */
#include "sampler.h"

CAUSAL_API void causal_sampler_progress(void);
CAUSAL_API uint64_t causal_sampler_now(void);
CAUSAL_API void causal_sampler_latency(const char *name, uint64_t begun);

static void count_visit(void) {
    const uint64_t visits = ++shared->visits;
    uint64_t awaited = shared->awaited;
    if (!awaited || visits < awaited ||
        !atomic_compare_exchange_strong(&shared->awaited, &awaited, 0))
        return;
    const _Atomic uint64_t *from = (_Atomic uint64_t *)&shared->totals;
    _Atomic uint64_t *to = (_Atomic uint64_t *)&shared->reached_totals;
    const int64_t now = real_time(CLOCK_MONOTONIC);
    for (size_t index = 0; index < sizeof(Counts) / sizeof *to; index++)
        atomic_store_explicit(&to[index], from[index], memory_order_relaxed);
    shared->reached_visits = visits;
    shared->reached_at = (uint64_t)now;
}

void causal_sampler_progress(void) {
    if (!shared)
        return;
    if (!shared->marks_progress)
        shared->marks_progress = true;
    count_visit();
}

uint64_t causal_sampler_now(void) {
    Thread *thread = this_thread();
    if (thread)
        thread->starts_requests = true;
    return shared ? (uint64_t)slow_time() : 0;
}

/* Where the program marks no progress, the end of a request is progress. */
void causal_sampler_latency(const char *name, uint64_t begun) {
    if (!shared || !begun || !name)
        return;
    Thread *thread = this_thread();
    if (thread)
        thread->ends_requests = true;
    if (thread && thread->has_last && slowdown() > 1)
        settle(thread);
    const int64_t latency = clamp(slow_time() - (int64_t)begun, 0, (1L << POINT_SHIFT) - 1);
    bool is_new = false;
    LatencyPoint *point = FIND_ENTRY(shared->points, text_key(name), &is_new);
    if (is_new)
        copy_text(point->name, name, sizeof point->name);
    if (point)
        shared->latencies[shared->totals.latencies++ % MOST_LATENCIES] =
            (uint64_t)(point - shared->points) << POINT_SHIFT | (uint64_t)latency;
    if (!shared->marks_progress)
        count_visit();
}
