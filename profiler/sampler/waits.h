/* Waits, which must take longer by the same factor as work does.
 *
 * One for another thread lengthens by itself. One for a time is converted from the program's clock
 * to the real one. One for anything else is owed the difference when it ends. */
#pragma once

#include "sampler.h"

/* A call that takes a time-out or a deadline:
 *
 *     Wait wait = wait_for("poll", ANYTHING, timeout);
 *     do
 *         result = call(wait_limit(&wait));
 *     while (wait_goes_on(&wait, it timed out));
 */
typedef struct {
    const char *call;
    enum Waker { THREADS, ANYTHING } waker; /* what else may end it */
    const struct timespec *given;
    bool absolute, converted, spared;
    clockid_t clock;
    Thread *thread;
    int64_t asked, due;            /* in slow time */
    int64_t program_due, real_due; /* on the monotonic clock */
    struct timespec limit;
} Wait;

/* For a deadline whose clock the call does not name. */
enum { SOME_CLOCK = -1000 };

/* The time may be NULL, for none. */
Wait wait_for(const char *call, enum Waker waker, const struct timespec *timeout);
Wait wait_until(const char *call, enum Waker waker, clockid_t clock,
                const struct timespec *deadline);

/* What the real call is to be given. */
const struct timespec *wait_limit(Wait *wait);
/* On the program's clock. */
struct timespec wait_left(const Wait *wait);
/* A call times out too early if the clock was slowed meanwhile. */
bool wait_is_early(const Wait *wait);
/* Books the wait, and serves what it is owed. */
void wait_end(Wait *wait, bool timed_out);

static inline bool wait_goes_on(Wait *wait, bool timed_out) {
    if (timed_out && wait_is_early(wait))
        return true;
    wait_end(wait, timed_out);
    return false;
}

/* Within a visit, for a wait that no time-out ended. `call` may be NULL. */
void end_untimed(Thread *thread, Registers registers, const char *call, int64_t off_cpu);

/* The study has a thread signalled where it returns from the system calls that it waits in most,
 * whatever they are. Those that wait `between_threads` are only left out of the next wait. */
void catch_wait(Thread *thread, Registers registers, bool between_threads);
