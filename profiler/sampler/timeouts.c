/* The calls that are given a time to wait. The kernel knows only the real clock, so each is
 * converted as waits.h shows. */
#include "waits.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdarg.h>

#define LIMIT wait_limit(&wait)
#define FAILED_WITH(error) (result < 0 && errno == (error))

#define TIMED_CALL(type, name, parameters, begun, call, timed_out)                                 \
    CAUSAL_API type name parameters {                                                              \
        Wait wait = begun;                                                                         \
        type result;                                                                               \
        do                                                                                         \
            result = call;                                                                         \
        while (wait_goes_on(&wait, timed_out));                                                    \
        return result;                                                                             \
    }

#define LIST(...) __VA_ARGS__
typedef const struct timespec *Time;

/* ---- Locks, semaphores and queues ---- */

#define UNTIL(type, name, parameters, arguments, clock, waker, timed_out)                          \
    TIMED_CALL(type, name, (LIST parameters, Time time), wait_until(#name, waker, clock, time),    \
               NEXT(name)(LIST arguments, LIMIT), timed_out)

/* A pair of calls, of which the second names its clock. */
#define UNTIL_ON_CLOCK(plain, clocked, parameters, arguments, timed_out)                           \
    UNTIL(int, plain, parameters, arguments, CLOCK_REALTIME, THREADS, timed_out)                   \
    UNTIL(int, clocked, (LIST parameters, clockid_t clock), (LIST arguments, clock), clock,        \
          THREADS, timed_out)

/* clang-format off */
UNTIL_ON_CLOCK(sem_timedwait, sem_clockwait, (sem_t *semaphore), (semaphore), FAILED_WITH(ETIMEDOUT))
UNTIL_ON_CLOCK(pthread_mutex_timedlock, pthread_mutex_clocklock,
               (pthread_mutex_t *lock), (lock), result == ETIMEDOUT)
UNTIL_ON_CLOCK(pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock,
               (pthread_rwlock_t *lock), (lock), result == ETIMEDOUT)
UNTIL_ON_CLOCK(pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock,
               (pthread_rwlock_t *lock), (lock), result == ETIMEDOUT)
UNTIL_ON_CLOCK(pthread_timedjoin_np, pthread_clockjoin_np,
               (pthread_t thread, void **value), (thread, value), result == ETIMEDOUT)
UNTIL(int, mtx_timedlock, (mtx_t *lock), (lock), CLOCK_REALTIME, THREADS, result == thrd_timedout)
UNTIL(int, mq_timedsend, (mqd_t queue, const char *text, size_t size, unsigned priority),
      (queue, text, size, priority), CLOCK_REALTIME, ANYTHING, FAILED_WITH(ETIMEDOUT))
UNTIL(ssize_t, mq_timedreceive, (mqd_t queue, char *text, size_t size, unsigned *priority),
      (queue, text, size, priority), CLOCK_REALTIME, ANYTHING, FAILED_WITH(ETIMEDOUT))
TIMED_CALL(int, semtimedop, (int set, struct sembuf *changes, size_t count, Time time),
           wait_for("semtimedop", ANYTHING, time), NEXT(semtimedop)(set, changes, count, LIMIT),
           FAILED_WITH(EAGAIN) && wait.converted && real_time(CLOCK_MONOTONIC) >= wait.real_due)
TIMED_CALL(int, sigtimedwait, (const sigset_t *set, siginfo_t *info, Time time),
           wait_for("sigtimedwait", ANYTHING, time), NEXT(sigtimedwait)(set, info, LIMIT),
           FAILED_WITH(EAGAIN))
/* clang-format on */

/* ---- Conditions ---- */

/* A signal may come between the time-out and the next try, so an early end is instead reported as
 * a spurious wake-up. */
static int end_condition(Wait *wait, int result, int timed_out) {
    result = result == timed_out && wait_is_early(wait) ? 0 : result;
    wait_end(wait, result == timed_out);
    return result;
}

CAUSAL_API int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *lock, Time time) {
    Wait wait = wait_until(__func__, THREADS, SOME_CLOCK, time);
    return end_condition(&wait, NEXT(pthread_cond_timedwait)(condition, lock, LIMIT), ETIMEDOUT);
}

CAUSAL_API int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *lock,
                                      clockid_t clock, Time time) {
    Wait wait = wait_until(__func__, THREADS, clock, time);
    return end_condition(&wait, NEXT(pthread_cond_clockwait)(condition, lock, clock, LIMIT),
                         ETIMEDOUT);
}

CAUSAL_API int cnd_timedwait(cnd_t *condition, mtx_t *lock, Time time) {
    Wait wait = wait_until(__func__, THREADS, CLOCK_REALTIME, time);
    return end_condition(&wait, NEXT(cnd_timedwait)(condition, lock, LIMIT), thrd_timedout);
}

/* ---- Sleeps ---- */

/* Returns an errno. */
static int sleep_as(const char *call, clockid_t clock, int flags, Time time,
                    struct timespec *left) {
    if (!is_slowed(clock))
        return NEXT(clock_nanosleep)(clock, flags, time, left);
    Wait wait = flags & TIMER_ABSTIME ? wait_until(call, THREADS, clock, time)
                                      : wait_for(call, THREADS, time);
    int result;
    do
        result = NEXT(clock_nanosleep)(clock, flags, LIMIT, left);
    while (wait_goes_on(&wait, !result));
    if (result == EINTR && left && wait.converted && !wait.absolute)
        *left = wait_left(&wait);
    return result;
}

static int with_errno(int error) {
    errno = error ? error : errno;
    return error ? -1 : 0;
}

CAUSAL_API int clock_nanosleep(clockid_t clock, int flags, Time time, struct timespec *left) {
    return sleep_as(__func__, clock, flags, time, left);
}

CAUSAL_API int nanosleep(Time time, struct timespec *left) {
    return with_errno(sleep_as(__func__, CLOCK_REALTIME, 0, time, left));
}

CAUSAL_API int usleep(useconds_t time) {
    const struct timespec exact = timespec_of(1000L * time);
    return with_errno(sleep_as(__func__, CLOCK_REALTIME, 0, &exact, NULL));
}

CAUSAL_API unsigned sleep(unsigned seconds) {
    struct timespec left = {seconds, 0};
    return with_errno(sleep_as(__func__, CLOCK_REALTIME, 0, &left, &left)) ? (unsigned)left.tv_sec
                                                                           : 0;
}

CAUSAL_API int thrd_sleep(Time time, struct timespec *left) {
    const int error = sleep_as(__func__, CLOCK_REALTIME, 0, time, left);
    return !error ? 0 : error == EINTR ? -1 : -2;
}

/* ---- Descriptors ---- */

static Time of_milliseconds(int milliseconds, struct timespec *time) {
    *time = timespec_of(milliseconds * 1000000L);
    return milliseconds < 0 ? NULL : time;
}

#define MILLISECONDS(time) of_milliseconds(time, &(struct timespec){0})

/* clang-format off */
TIMED_CALL(int, ppoll, (struct pollfd *files, nfds_t count, Time time, const sigset_t *mask),
           wait_for("ppoll", ANYTHING, time), NEXT(ppoll)(files, count, LIMIT, mask), !result)
TIMED_CALL(int, poll, (struct pollfd *files, nfds_t count, int time),
           wait_for("poll", ANYTHING, MILLISECONDS(time)),
           wait.converted && time ? NEXT(ppoll)(files, count, LIMIT, NULL) : NEXT(poll)(files, count, time),
           !result)
TIMED_CALL(int, epoll_pwait2,
           (int set, struct epoll_event *events, int count, Time time, const sigset_t *mask),
           wait_for("epoll_pwait2", ANYTHING, time),
           NEXT(epoll_pwait2)(set, events, count, LIMIT, mask), !result)
/* clang-format on */

/* What _FORTIFY_SOURCE makes of poll and ppoll. */
void __chk_fail(void);
CAUSAL_API int __poll_chk(struct pollfd *files, nfds_t count, int time, size_t room);
CAUSAL_API int __ppoll_chk(struct pollfd *files, nfds_t count, Time time, const sigset_t *mask,
                           size_t room);

int __poll_chk(struct pollfd *files, nfds_t count, int time, size_t room) {
    if (room / sizeof *files < count)
        __chk_fail();
    return poll(files, count, time);
}

int __ppoll_chk(struct pollfd *files, nfds_t count, Time time, const sigset_t *mask, size_t room) {
    if (room / sizeof *files < count)
        __chk_fail();
    return ppoll(files, count, time, mask);
}

/* It takes whole milliseconds, so the last fraction is spent in a poll of the set itself. */
static int epoll_within(int set, struct epoll_event *events, int count, Time time,
                        const sigset_t *mask) {
    const int64_t exact = time ? nanoseconds_of(*time) : 0;
    const int whole = time ? (int)clamp(exact / 1000000, 0, INT_MAX) : -1;
    if (exact && !whole && NEXT(ppoll)(&(struct pollfd){set, POLLIN}, 1, time, mask) < 0)
        return -1;
    return mask ? NEXT(epoll_pwait)(set, events, count, whole, mask)
                : NEXT(epoll_wait)(set, events, count, whole);
}

/* clang-format off */
TIMED_CALL(int, epoll_pwait,
           (int set, struct epoll_event *events, int count, int time, const sigset_t *mask),
           wait_for("epoll_pwait", ANYTHING, MILLISECONDS(time)),
           epoll_within(set, events, count, LIMIT, mask), !result)
TIMED_CALL(int, epoll_wait, (int set, struct epoll_event *events, int count, int time),
           wait_for("epoll_wait", ANYTHING, MILLISECONDS(time)),
           epoll_within(set, events, count, LIMIT, NULL), !result)
/* clang-format on */

/* A time-out empties the sets, so they are kept for another try, if they are of the usual size. */
static int select_within(Wait *wait, int count, fd_set *const sets[3], const sigset_t *mask) {
    const int words = count >= 0 && count <= FD_SETSIZE ? (count + NFDBITS - 1) / NFDBITS : -1;
    fd_set kept[3];
    for (int set = 0; set < 3; set++)
        for (int word = 0; sets[set] && word < words; word++)
            kept[set].fds_bits[word] = sets[set]->fds_bits[word];
    for (;;) {
        const int result = NEXT(pselect)(count, sets[0], sets[1], sets[2], wait_limit(wait), mask);
        if (result || words < 0 || !wait_is_early(wait)) {
            wait_end(wait, !result);
            return result;
        }
        for (int set = 0; set < 3; set++)
            for (int word = 0; sets[set] && word < words; word++)
                sets[set]->fds_bits[word] = kept[set].fds_bits[word];
    }
}

CAUSAL_API int pselect(int count, fd_set *read, fd_set *write, fd_set *other, Time time,
                       const sigset_t *mask) {
    Wait wait = wait_for(__func__, ANYTHING, time);
    return select_within(&wait, count, (fd_set *[]){read, write, other}, mask);
}

CAUSAL_API int select(int count, fd_set *read, fd_set *write, fd_set *other, struct timeval *time) {
    if (!is_studied() ||
        (time && (time->tv_sec < 0 || time->tv_sec > INT_MAX || time->tv_usec < 0)))
        return NEXT(select)(count, read, write, other, time);
    const struct timespec exact = {time ? time->tv_sec + time->tv_usec / 1000000 : 0,
                                   time ? time->tv_usec % 1000000 * 1000 : 0};
    Wait wait = wait_for(__func__, ANYTHING, time ? &exact : NULL);
    const int result = select_within(&wait, count, (fd_set *[]){read, write, other}, NULL);
    const struct timespec left = wait_left(&wait);
    if (time && wait.converted)
        *time = (struct timeval){left.tv_sec, left.tv_nsec / 1000};
    return result;
}

/* ---- By number, as the libraries of C++ and Rust call them ---- */

static long wait_on_futex(const long *arguments) {
    const int operation = (int)arguments[1];
    const Time time = (Time)arguments[3];
    const clockid_t clock = operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    Wait wait = (operation & FUTEX_CMD_MASK) == FUTEX_WAIT
                    ? wait_for("futex", THREADS, time)
                    : wait_until("futex", THREADS, clock, time);
    long result;
    do
        result = NEXT(syscall)(SYS_futex, arguments[0], arguments[1], arguments[2], LIMIT,
                               arguments[4], arguments[5]);
    while (wait_goes_on(&wait, FAILED_WITH(ETIMEDOUT)));
    return result;
}

CAUSAL_API long syscall(long number, ...) {
    long given[6];
    va_list list;
    va_start(list, number);
    for (int index = 0; index < 6; index++)
        given[index] = va_arg(list, long);
    va_end(list);
    const int command = (int)given[1] & FUTEX_CMD_MASK;
    if (number == SYS_seccomp)
        leave_for_sandbox();
    if (number == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && given[3])
        return wait_on_futex(given);
    if (number == SYS_clock_gettime && given[1])
        return clock_gettime((clockid_t)given[0], (struct timespec *)given[1]);
    if (number == SYS_clock_nanosleep)
        return with_errno(clock_nanosleep((clockid_t)given[0], (int)given[1], (Time)given[2],
                                          (struct timespec *)given[3]));
    if (number == SYS_nanosleep)
        return nanosleep((Time)given[0], (struct timespec *)given[1]);
    if (number == SYS_timerfd_settime)
        return timerfd_settime((int)given[0], (int)given[1], (const struct itimerspec *)given[2],
                               (struct itimerspec *)given[3]);
    return NEXT(syscall)(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}
