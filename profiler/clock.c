/* A cheap nanosecond clock: the time-stamp counter on x86-64, and the system's elsewhere. */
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
    while (end.nanoseconds - start.nanoseconds < CALIBRATION_NANOSECONDS)
        end = read_both();
    double length =
        (double)(end.nanoseconds - start.nanoseconds) / (double)(end.ticks - start.ticks);
    tick_length = (uint64_t)(length * 0x1p32);
}

uint64_t causal_now(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!tick_length)
        pthread_once(&once, calibrate);
    return (uint64_t)((unsigned __int128)__rdtsc() * tick_length >> 32);
}
#else
uint64_t causal_now(void) {
    return system_now();
}
#endif
