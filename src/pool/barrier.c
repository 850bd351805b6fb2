/* A barrier of two levels with a round counter that spins, then sleeps, and tells the profiler
 * about both. */
#include "pool/barrier.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

static bool spin(Barrier *barrier, uint32_t round, double stretch) {
    for (uint64_t start = causal_now();;) {
        double budget = (double)barrier->spin_nanoseconds * stretch;
        if ((double)(causal_now() - start) >= budget)
            return false;
        for (int look = 0; look < 32; look++) {
            if (atomic_load_explicit(&barrier->round, memory_order_acquire) != round)
                return true;
            relax();
        }
    }
}

void futex_wait_while(_Atomic uint32_t *word, uint32_t value) {
    while (*word == value)
        syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

void futex_wake_all(_Atomic uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

/* The last one leaves the counter ready for the next round. */
static bool is_last(Arrivals *arrivals, uint32_t expected) {
    if (++arrivals->arrived < expected)
        return false;
    atomic_store_explicit(&arrivals->arrived, 0, memory_order_relaxed);
    return true;
}

/* The releaser changes `round` and then reads `sleepers`; a sleeper does the reverse. Both are
 * sequentially consistent, so no wake-up is lost. */
bool barrier_arrive(Barrier *barrier, uint32_t party, causal_thread *clock) {
    /* Read first: once this thread has arrived, the last one may change `parties`. */
    uint32_t round = barrier->round, parties = barrier->parties;
    uint64_t arrived_at = causal_wait(clock);
    const uint32_t group = party / BARRIER_GROUP;
    if (is_last(&barrier->groups[group], MIN(parties - group * BARRIER_GROUP, BARRIER_GROUP)) &&
        (parties <= BARRIER_GROUP || is_last(&barrier->whole_groups, barrier_groups(parties)))) {
        causal_resume(clock, arrived_at);
        return true;
    }
    if (!spin(barrier, round, causal_stretch(clock))) {
        barrier->sleepers++;
        futex_wait_while(&barrier->round, round);
        barrier->sleepers--;
    }
    causal_resume(clock, barrier->released_at);
    return false;
}

void barrier_release(Barrier *barrier, causal_thread *clock) {
    causal_settle(clock);
    atomic_store_explicit(&barrier->released_at, clock ? causal_now() : 0, memory_order_relaxed);
    barrier->round++;
    if (barrier->sleepers)
        futex_wake_all(&barrier->round);
}
