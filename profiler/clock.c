/* A cheap nanosecond clock. It is the system's monotonic one, which on x86-64 each thread reads
 * only now and then, and carries forward with the time-stamp counter at a third of the cost. The
 * counter alone will not do, since some sleep states reset it. */
#include <causal.h>
#include <time.h>

static uint64_t system_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

#if defined(__x86_64__)
#include <pthread.h>
#include <stdatomic.h>
#include <x86intrin.h>

/* Long enough to know the rate to about 1 part in 10,000. */
enum { CALIBRATION_NANOSECONDS = 300000 };

/* How far a reading is carried forward: about 0.1 ms, over which the rate errs by about 10 ns. A
 * reading that took longer than the second figure was interrupted, and is not carried at all. */
enum { MOST_CARRIED_TICKS = 1 << 18, WIDEST_READING_TICKS = 1 << 9 };

static _Atomic uint64_t tick_length; /* nanoseconds, with 32 bits after the point */

typedef struct {
    uint64_t ticks, nanoseconds;
} Reading;

/* Both clocks at one moment: the tightest of a few tries, since one may be interrupted. */
static Reading read_both(void) {
    Reading best = {0, 0};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 8; attempt++) {
        uint64_t before = __rdtsc(), nanoseconds = system_now(), width = __rdtsc() - before;
        if (width < tightest) {
            tightest = width;
            best = (Reading){before + width / 2, nanoseconds};
        }
    }
    return best;
}

static void calibrate(void) {
    Reading start = read_both(), end = start;
    while (end.nanoseconds - start.nanoseconds < CALIBRATION_NANOSECONDS) {
        end = read_both();
        if (end.ticks < start.ticks)
            start = end;
    }
    double length =
        (double)(end.nanoseconds - start.nanoseconds) / (double)(end.ticks - start.ticks);
    tick_length = (uint64_t)(length * 0x1p32);
}

typedef struct {
    Reading base;
    uint64_t reach;  /* the ticks for which `base` holds */
    uint64_t latest; /* time given out, so that a new base never steps back */
} ThreadClock;

static uint64_t rebase(ThreadClock *clock) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, calibrate);
    uint64_t before = __rdtsc(), nanoseconds = system_now(), width = __rdtsc() - before;
    clock->base = (Reading){before + width / 2, nanoseconds};
    clock->reach = width < WIDEST_READING_TICKS ? MOST_CARRIED_TICKS : 0;
    return nanoseconds;
}

uint64_t causal_now(void) {
    static _Thread_local ThreadClock own;
    ThreadClock *clock = &own;
    uint64_t ticks = __rdtsc() - clock->base.ticks; /* huge after a step back */
    uint64_t now = ticks < clock->reach ? clock->base.nanoseconds + (ticks * tick_length >> 32)
                                        : rebase(clock);
    if (now > clock->latest)
        clock->latest = now;
    return clock->latest;
}
#else
uint64_t causal_now(void) {
    return system_now();
}
#endif
