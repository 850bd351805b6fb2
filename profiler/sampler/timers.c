/* Timers, which are set on the program's clock and run on the real one. Those of a process are
 * remembered, to tell which waits they end, and to set them anew when the clock's rate changes. */
#include "sampler.h"

#include <errno.h>

enum { MOST_TIMERS = 64 };

typedef struct {
    enum { FILE_TIMER, POSIX_TIMER, INTERVAL_TIMER } kind;
    intptr_t id;
} TimerName;

typedef struct {
    TimerName name;
    uint64_t stack;        /* that set it; 0 in a free entry */
    int64_t due, interval; /* on the real monotonic clock */
    double factor;         /* of those times to what the program asked for */
    int64_t asked, asked_interval, seen;
} Timer;

/* Whoever finds the table taken goes without it, since a signal handler cannot wait. */
static atomic_bool taken;
static Timer timers[MOST_TIMERS];
static atomic_int timer_count;

void timers_forget(void) {
    timer_count = 0;
    taken = false;
}

static struct timeval timeval_of(struct timespec time) {
    const int64_t microseconds = (nanoseconds_of(time) + 999) / 1000;
    return (struct timeval){time.tv_sec > most_seconds ? time.tv_sec : microseconds / 1000000,
                            microseconds % 1000000};
}

static struct itimerspec from_itimerval(struct itimerval value) {
    return (struct itimerspec){{value.it_interval.tv_sec, 1000 * value.it_interval.tv_usec},
                               {value.it_value.tv_sec, 1000 * value.it_value.tv_usec}};
}

static struct itimerval to_itimerval(struct itimerspec value) {
    return (struct itimerval){timeval_of(value.it_interval), timeval_of(value.it_value)};
}

/* Only reads it if `value` is NULL. */
static int set_real(TimerName name, int flags, const struct itimerspec *value,
                    struct itimerspec *old) {
    if (name.kind == FILE_TIMER)
        return value ? NEXT(timerfd_settime)((int)name.id, flags, value, old)
                     : NEXT(timerfd_gettime)((int)name.id, old);
    if (name.kind == POSIX_TIMER)
        return value ? NEXT(timer_settime)((timer_t)name.id, flags, value, old)
                     : NEXT(timer_gettime)((timer_t)name.id, old);
    struct itimerval coarse = to_itimerval(value ? *value : (struct itimerspec){0}), before = {0};
    const long result = value ? NEXT(syscall)(SYS_setitimer, name.id, &coarse, &before)
                              : NEXT(syscall)(SYS_getitimer, name.id, &before);
    *old = from_itimerval(before);
    return (int)result;
}

/* A timer that is set stays set. */
static struct timespec scaled(struct timespec time, double factor) {
    if (!is_usual(&time, most_seconds) || !nanoseconds_of(time) || factor == 1)
        return time;
    return timespec_of((int64_t)((double)nanoseconds_of(time) * factor) + 1);
}

static struct itimerspec both_scaled(struct itimerspec value, double factor) {
    return (struct itimerspec){scaled(value.it_interval, factor), scaled(value.it_value, factor)};
}

static Timer *find_timer(TimerName name, bool add) {
    Timer *spare = timer_count < MOST_TIMERS ? &timers[timer_count] : NULL;
    for (Timer *timer = timers; timer < timers + timer_count; timer++) {
        if (timer->stack && timer->name.kind == name.kind && timer->name.id == name.id)
            return timer;
        spare = timer->stack ? spare : timer;
    }
    timer_count += add && spare == &timers[timer_count];
    return add ? spare : NULL;
}

static double factor_for(uint64_t stack) {
    RowSet rows = 0;
    for (RowSet left = shared->spared & shared->wait_rows; left; left &= left - 1)
        rows |= shared->timer_stacks[__builtin_ctz(left)] == stack ? left & -left : 0;
    return slowdown_of(rows);
}

static uint64_t calling_stack(void) {
    Thread *thread = this_thread();
    if (!thread)
        return 1;
    visit_begin(thread);
    walk_stack(thread, registers_here());
    visit_end(thread);
    return stack_key(&thread->stack, 1);
}

/* A deadline that has passed keeps its distance, which counts a periodic timer's overruns. */
static struct itimerspec convert(struct itimerspec value, int flags, Timer *timer) {
    struct itimerspec real = both_scaled(value, timer->factor);
    timer->asked = nanoseconds_of(value.it_value);
    timer->due = nanoseconds_of(real.it_value);
    if (flags & TIMER_ABSTIME && timer->asked) {
        const clockid_t clock = nearest_clock(timer->asked);
        timer->asked -= program_time(clock);
        timer->due = (int64_t)((double)timer->asked * (timer->asked < -SECOND ? 1 : timer->factor));
        real.it_value = timespec_of(clamp(real_time(clock) + timer->due, 1, INT64_MAX));
    }
    timer->due += real_time(CLOCK_MONOTONIC);
    timer->asked_interval = nanoseconds_of(value.it_interval);
    timer->interval = nanoseconds_of(real.it_interval);
    return real;
}

static int set_timer(TimerName name, int flags, const struct itimerspec *value,
                     struct itimerspec *old) {
    struct itimerspec unwanted;
    old = old ? old : &unwanted;
    if (!is_studied())
        return set_real(name, flags, value, old);
    const uint64_t mask = exchange_signal_mask(UINT64_MAX);
    const time_t most =
        most_seconds + (flags & TIMER_ABSTIME ? real_time(CLOCK_REALTIME) / SECOND : 0);
    const bool runs = value && is_usual(&value->it_value, most) &&
                      is_usual(&value->it_interval, most_seconds) &&
                      nanoseconds_of(value->it_value);
    Timer set = {name, runs ? calling_stack() : 0};
    set.factor = factor_for(set.stack);
    const struct itimerspec real = runs ? convert(*value, flags, &set) : (struct itimerspec){0};
    while (atomic_exchange(&taken, true))
        KERNEL(sched_yield, 0);
    const int failure = set_real(name, flags, runs ? &real : value, old);
    Timer *timer = failure ? NULL : find_timer(name, runs);
    if (!failure)
        *old = both_scaled(*old, 1 / (timer && timer->stack ? timer->factor : slowdown()));
    if (timer && value)
        *timer = set;
    taken = false;
    signal_take(); /* the C library may have started a thread for the timer */
    exchange_signal_mask(mask);
    return failure;
}

/* Setting a file's timer forgets the expirations that are unread, so that is left for later. */
static void set_anew(Timer *timer, double factor) {
    struct itimerspec left = {0};
    struct pollfd file = {(int)timer->name.id, POLLIN};
    if (timer->name.kind == FILE_TIMER &&
        KERNEL(ppoll, (long)&file, 1, (long)&(struct timespec){0}))
        return;
    const int saved = errno;
    if (!set_real(timer->name, 0, NULL, &left) && nanoseconds_of(left.it_value)) {
        left = both_scaled(left, factor / timer->factor);
        set_real(timer->name, 0, &left, &(struct itimerspec){0});
        timer->due = real_time(CLOCK_MONOTONIC) + nanoseconds_of(left.it_value);
        timer->interval = nanoseconds_of(left.it_interval);
        timer->seen = 0;
    }
    timer->factor = factor;
    errno = saved;
}

Expiry timers_check(int64_t within) {
    Expiry expiry = {.ago = within};
    if (!timer_count || atomic_exchange(&taken, true))
        return expiry;
    const int64_t now = real_time(CLOCK_MONOTONIC);
    for (Timer *timer = timers; timer < timers + timer_count; timer++) {
        if (!timer->stack)
            continue;
        const int64_t since = now - timer->due,
                      ago = timer->interval ? since % timer->interval : since,
                      count = timer->interval ? since / timer->interval + 1 : 1,
                      asked = timer->seen ? 0 : timer->asked;
        if (since >= 0 && ago < expiry.ago && count > timer->seen) {
            const double unseen =
                (double)(asked + (count - (timer->seen ? timer->seen : 1)) * timer->asked_interval);
            expiry =
                (Expiry){timer->stack, ago, (int64_t)(unseen * (1 - timer->factor / slowdown()))};
            expiry.shortened_by = clamp(expiry.shortened_by, 0, INT64_MAX);
            timer->seen = count;
        }
        if (timer->factor != factor_for(timer->stack))
            set_anew(timer, factor_for(timer->stack));
    }
    taken = false;
    return expiry;
}

CAUSAL_API int timerfd_settime(int file, int flags, const struct itimerspec *value,
                               struct itimerspec *old) {
    return value ? set_timer((TimerName){FILE_TIMER, file}, flags, value, old)
                 : NEXT(timerfd_settime)(file, flags, value, old);
}

CAUSAL_API int timerfd_gettime(int file, struct itimerspec *value) {
    return set_timer((TimerName){FILE_TIMER, file}, 0, NULL, value);
}

CAUSAL_API int timer_settime(timer_t timer, int flags, const struct itimerspec *value,
                             struct itimerspec *old) {
    return value ? set_timer((TimerName){POSIX_TIMER, (intptr_t)timer}, flags, value, old)
                 : NEXT(timer_settime)(timer, flags, value, old);
}

CAUSAL_API int timer_gettime(timer_t timer, struct itimerspec *value) {
    return set_timer((TimerName){POSIX_TIMER, (intptr_t)timer}, 0, NULL, value);
}

CAUSAL_API int timer_delete(timer_t timer) {
    const int saved = errno;
    timer_settime(timer, 0, &(struct itimerspec){0}, NULL);
    errno = saved;
    return NEXT(timer_delete)(timer);
}

static int set_interval_timer(int which, const struct itimerspec *value, struct itimerval *old) {
    struct itimerspec before = {0};
    const int failure = set_timer((TimerName){INTERVAL_TIMER, which}, 0, value, &before);
    if (!failure && old)
        *old = to_itimerval(before);
    return failure;
}

CAUSAL_API int setitimer(__itimer_which_t which, const struct itimerval *value,
                         struct itimerval *old) {
    const struct itimerspec exact = from_itimerval(value ? *value : (struct itimerval){0});
    if (!is_usual(&exact.it_value, INT64_MAX) || !is_usual(&exact.it_interval, INT64_MAX))
        return (int)NEXT(syscall)(SYS_setitimer, which, value, old);
    return set_interval_timer(which, &exact, old);
}

CAUSAL_API int getitimer(__itimer_which_t which, struct itimerval *value) {
    return set_interval_timer(which, NULL, value);
}

CAUSAL_API unsigned alarm(unsigned seconds) {
    struct itimerval old = {0};
    set_interval_timer(ITIMER_REAL, &(struct itimerspec){.it_value = {seconds, 0}}, &old);
    const struct timeval left = old.it_value;
    return (unsigned)left.tv_sec + (left.tv_usec >= 500000 || (!left.tv_sec && left.tv_usec));
}
