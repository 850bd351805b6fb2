/* The clocks as the program reads them. Those of real time run slow while the program does, and
 * those of CPU time leave out the delays. */
#include "sampler.h"

int64_t real_time(clockid_t clock) {
    struct timespec now = {0};
    NEXT(own_clock)(clock, &now);
    return nanoseconds_of(now);
}

/* The coarse clocks and the alarm clocks follow their plain ones. */
static clockid_t plain_clock(clockid_t clock) {
    return clock == CLOCK_REALTIME_COARSE || clock == CLOCK_REALTIME_ALARM ? CLOCK_REALTIME
           : clock == CLOCK_MONOTONIC_COARSE                               ? CLOCK_MONOTONIC
           : clock == CLOCK_BOOTTIME_ALARM                                 ? CLOCK_BOOTTIME
                                                                           : clock;
}

bool is_slowed(clockid_t clock) {
    return is_studied() && shared->clock.start[clamp(plain_clock(clock), 0, CLOCK_COUNT - 1)] &&
           clock >= 0 && clock < CLOCK_COUNT;
}

static int64_t slow_time_on(clockid_t id) {
    const SlowClock *clock = &shared->clock;
    for (;;) {
        const uint32_t version = clock->version;
        const int64_t real = real_time(id), slow = real - lag_at(clock, id, real);
        if (version % 2 == 0 && version == clock->version)
            return slow;
        KERNEL(sched_yield, 0);
    }
}

int64_t slow_time(void) {
    return slow_time_on(CLOCK_MONOTONIC);
}

int64_t program_time(clockid_t clock) {
    return slow_time_on(plain_clock(clock)) + shared->clock.skipped;
}

clockid_t nearest_clock(int64_t deadline) {
    static const clockid_t clocks[] = {CLOCK_MONOTONIC, CLOCK_REALTIME, CLOCK_BOOTTIME};
    clockid_t nearest = CLOCK_MONOTONIC;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < sizeof clocks / sizeof *clocks; i++) {
        const int64_t distance = __builtin_llabs(deadline - program_time(clocks[i]));
        if (distance < least - SECOND / 1000) {
            least = distance;
            nearest = clocks[i];
        }
    }
    return nearest;
}

static int64_t slowing_left(void) {
    return shared->clock.start[CLOCK_MONOTONIC] + shared->clock.length - real_time(CLOCK_MONOTONIC);
}

double slowdown(void) {
    const double factor = shared->clock.factor;
    return factor > 1 && slowing_left() > 0 ? factor : 1;
}

double slowdown_of(RowSet rows) {
    const double factor = slowdown();
    return factor > 1 && rows & shared->spared ? shared->spared_factor : factor;
}

int64_t real_duration(int64_t slow) {
    const double factor = slowdown(), extra = (double)slow * (factor - 1),
                 most = factor > 1 ? (double)slowing_left() * (1 - 1 / factor) : 0;
    return slow + (int64_t)(extra < most ? extra : most);
}

/* Another thread's delay is known only once it is over, so this waits for it and never goes back.
 */
static int64_t process_time(void) {
    static _Atomic int64_t latest;
    static atomic_long owner;
    const long process = KERNEL(getpid, 0);
    if (atomic_exchange(&owner, process) != process)
        latest = 0;
    const int64_t now = real_time(CLOCK_PROCESS_CPUTIME_ID) - process_delayed;
    int64_t seen = latest;
    while (now > seen && !atomic_compare_exchange_weak(&latest, &seen, now)) {
    }
    return now > seen ? now : seen;
}

static int64_t thread_time(const Thread *thread) {
    for (;;) {
        const int64_t delayed = thread->delayed, now = real_time(CLOCK_THREAD_CPUTIME_ID);
        if (delayed == thread->delayed)
            return now - delayed;
    }
}

CAUSAL_API int clock_gettime(clockid_t clock, struct timespec *now) {
    const Thread *thread = clock == CLOCK_THREAD_CPUTIME_ID ? this_thread() : NULL;
    if (thread)
        *now = timespec_of(thread_time(thread));
    else if (is_studied() && clock == CLOCK_PROCESS_CPUTIME_ID)
        *now = timespec_of(process_time());
    else if (is_slowed(clock))
        *now = timespec_of(program_time(clock));
    else
        return NEXT(clock_gettime)(clock, now);
    return 0;
}

static struct timespec time_on(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now;
}

/* Its header forbids a null pointer, which the kernel allows. */
CAUSAL_API int time_of_day(struct timeval *now, void *zone) __asm__("gettimeofday");
int time_of_day(struct timeval *now, void *zone) {
    const struct timespec exact = time_on(CLOCK_REALTIME);
    if (now)
        *now = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    return zone ? NEXT(gettimeofday)(&(struct timeval){0}, zone) : 0;
}

CAUSAL_API time_t time(time_t *copy) {
    const time_t now = time_on(CLOCK_REALTIME).tv_sec;
    return copy ? *copy = now : now;
}

CAUSAL_API int timespec_get(struct timespec *now, int base) {
    return base == TIME_UTC && !clock_gettime(CLOCK_REALTIME, now) ? base : 0;
}

CAUSAL_API clock_t clock(void) {
    return nanoseconds_of(time_on(CLOCK_PROCESS_CPUTIME_ID)) / (SECOND / CLOCKS_PER_SEC);
}
