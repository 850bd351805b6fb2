/* Sleeps and time-outs, which delays lengthen as they do all else. */
#include "sampler.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

static struct timespec scaled(struct timespec time, double factor) {
    const double seconds = ((double)time.tv_sec + 1e-9 * (double)time.tv_nsec) * factor;
    if (factor == 1 || !(seconds > 0 && seconds < 1e9) || time.tv_nsec >= 1000000000)
        return time;
    return (struct timespec){(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
}

/* A sleep until a given time is left as it is. */
CAUSAL_API int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                               struct timespec *left) {
    if (flags & TIMER_ABSTIME || !time)
        return NEXT(clock_nanosleep)(clock, flags, time, left);
    const double factor = slowdown();
    const struct timespec longer = scaled(*time, factor);
    const int failure = NEXT(clock_nanosleep)(clock, flags, &longer, left);
    if (failure == EINTR && left)
        *left = scaled(*left, 1 / factor);
    return failure;
}

CAUSAL_API int nanosleep(const struct timespec *time, struct timespec *left) {
    const int failure = clock_nanosleep(CLOCK_REALTIME, 0, time, left);
    errno = failure ? failure : errno;
    return failure ? -1 : 0;
}

CAUSAL_API int usleep(useconds_t time) {
    return nanosleep(&(struct timespec){time / 1000000, time % 1000000 * 1000L}, NULL);
}

CAUSAL_API unsigned sleep(unsigned seconds) {
    struct timespec left;
    return nanosleep(&(struct timespec){seconds, 0}, &left) ? (unsigned)left.tv_sec : 0;
}

/* The fraction of a millisecond is carried to the thread's next call. */
static int scaled_milliseconds(int time) {
    static _Thread_local double carried;
    const double longer = time * slowdown() + carried;
    if (time <= 0 || longer > INT_MAX)
        return time;
    carried = longer - (int)longer;
    return (int)longer;
}

CAUSAL_API int poll(struct pollfd *files, nfds_t count, int time) {
    return NEXT(poll)(files, count, scaled_milliseconds(time));
}

CAUSAL_API int epoll_wait(int set, struct epoll_event *events, int count, int time) {
    return NEXT(epoll_wait)(set, events, count, scaled_milliseconds(time));
}

static void scale_timeval(struct timeval *time, double factor) {
    if (!time || time->tv_usec >= 1000000)
        return;
    const struct timespec exact = {time->tv_sec, 1000 * time->tv_usec},
                          changed = scaled(exact, factor);
    *time = (struct timeval){changed.tv_sec, changed.tv_nsec / 1000};
}

CAUSAL_API int select(int count, fd_set *read, fd_set *write, fd_set *other, struct timeval *time) {
    const double factor = slowdown();
    scale_timeval(time, factor);
    const int ready = NEXT(select)(count, read, write, other, time);
    scale_timeval(time, 1 / factor);
    return ready;
}
