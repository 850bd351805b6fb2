/* The time of a program that is slowed: it falls behind the real time at a rate that the study
 * sets, so that the program finds its work no slower than usual. Times are in nanoseconds. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum { CLOCK_COUNT = CLOCK_TAI + 1, SECOND = 1000000000 };

/* Each real clock was `lag` ahead of the program's when it read `start`. Slowing ends by itself
 * `length` after that, in case the study is killed. */
typedef struct {
    _Atomic uint32_t version; /* odd while the study writes */
    _Atomic double factor;
    _Atomic int64_t length, start[CLOCK_COUNT], lag[CLOCK_COUNT];
    _Atomic int64_t skipped; /* by which shortened waits have moved the program's clocks on */
} SlowClock;

static inline int64_t nanoseconds_of(struct timespec time) {
    return time.tv_sec * SECOND + time.tv_nsec;
}

static inline struct timespec timespec_of(int64_t nanoseconds) {
    return (struct timespec){nanoseconds / SECOND, nanoseconds % SECOND};
}

/* Times further off than this are left as they are. */
static const time_t most_seconds = 100000000;

/* Whether there is a time, which the system would take, of fewer seconds than `most`. */
static inline bool is_usual(const struct timespec *time, time_t most) {
    return time && time->tv_sec >= 0 && time->tv_sec < most && time->tv_nsec >= 0 &&
           time->tv_nsec < SECOND;
}

static inline int64_t clamp(int64_t value, int64_t least, int64_t most) {
    return value < least ? least : value > most ? most : value;
}

static inline int64_t lag_at(const SlowClock *clock, clockid_t id, int64_t real) {
    const int64_t slowed = clamp(real - clock->start[id], 0, clock->length);
    return clock->lag[id] + slowed - (int64_t)((double)slowed / clock->factor);
}
