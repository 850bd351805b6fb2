/* A barrier that spins, then sleeps, and tells the profiler about both. */
#pragma once

#include "base/common.h"
#include "settings/settings.h"
#include <causal.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Threads that arrive together queue for a counter's cache line, so each group has its own. */
enum { BARRIER_GROUP = 8, MOST_BARRIER_GROUPS = MAX_THREADS / BARRIER_GROUP };

static inline uint32_t barrier_groups(uint32_t parties) {
    return howmany(parties, BARRIER_GROUP);
}

typedef struct {
    _Alignas(CACHE_LINE_PAIR) _Atomic uint32_t arrived;
} Arrivals;

/* Start from zero, with `parties` and `spin_nanoseconds` set. */
typedef struct {
    Arrivals groups[MOST_BARRIER_GROUPS], whole_groups;
    _Alignas(CACHE_LINE_PAIR) _Atomic uint32_t round;
    _Atomic uint32_t sleepers;
    _Atomic uint32_t parties;
    _Atomic uint64_t spin_nanoseconds; /* spinners follow a change at once */
    _Atomic uint64_t released_at;
} Barrier;

/* Returns true in the last thread to arrive, which holds the others until its barrier_release.
 * Returns false in the others, once they are released. `party` counts from 0, and `clock` may be
 * NULL. */
bool barrier_arrive(Barrier *barrier, uint32_t party, causal_thread *clock);
void barrier_release(Barrier *barrier, causal_thread *clock);

void futex_wait_while(_Atomic uint32_t *word, uint32_t value);
void futex_wake_all(_Atomic uint32_t *word);
