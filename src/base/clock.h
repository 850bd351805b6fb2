/* The clock for deadlines and for the seconds that users are told. */
#pragma once

#include <stdint.h>
#include <time.h>

/* Nanoseconds. It never steps back, as the time-stamp counter behind causal_now may after a sleep.
 * The two clocks have different origins. */
static inline uint64_t monotonic_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* `start` is an earlier monotonic_now. */
static inline double seconds_since(uint64_t start) {
    return (double)(monotonic_now() - start) * 1e-9;
}
