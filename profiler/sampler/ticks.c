/* Ticks from the kernel's task clock, or else from a timer on the thread's CPU clock. */
#include "ticks.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A shell, and many a program, takes low descriptors by number. */
enum { LOWEST_DESCRIPTOR = 100 };

typedef struct {
    uint64_t period, id;
    void *page; /* keeps the event open if the program closes `descriptor`; NULL without one */
    int descriptor;
    timer_t timer;
    bool has_timer;
} Ticks;

static _Thread_local Ticks ticks;

/* Its ticks come only in user mode, so they interrupt no system call. */
static int open_event(void) {
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = ticks.period,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    const int low = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (low < 0)
        return errno;
    const int own = ticks.descriptor = fcntl(low, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
    void *page = MAP_FAILED;
    if (own >= 0 && !ioctl(own, PERF_EVENT_IOC_ID, &ticks.id) &&
        !fcntl(own, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()}) &&
        !fcntl(own, F_SETSIG, SAMPLE_SIGNAL) && !fcntl(own, F_SETFL, O_ASYNC))
        page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, own, 0);
    const int refusal = page == MAP_FAILED ? errno : 0;
    ticks.page = refusal ? NULL : page;
    close(low);
    if (refusal)
        close(own);
    return refusal;
}

/* It needs no permission, but fires only on the scheduler's ticks. */
static void open_timer(void) {
    struct sigevent event = {.sigev_value.sival_ptr = &ticks,
                             .sigev_signo = SAMPLE_SIGNAL,
                             .sigev_notify = SIGEV_THREAD_ID,
                             ._sigev_un._tid = gettid()};
    const struct timespec period = {0, (long)ticks.period};
    ticks.has_timer = !timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &ticks.timer);
    if (ticks.has_timer)
        timer_settime(ticks.timer, 0, &(struct itimerspec){period, period}, NULL);
}

int ticks_start(uint64_t nanoseconds) {
    ticks = (Ticks){.period = nanoseconds};
    const int refusal = open_event();
    if (refusal)
        open_timer();
    return refusal;
}

static bool owns_descriptor(void) {
    uint64_t id = 0;
    return ticks.page && !ioctl(ticks.descriptor, PERF_EVENT_IOC_ID, &id) && id == ticks.id;
}

void ticks_stop(void) {
    if (owns_descriptor())
        close(ticks.descriptor);
    if (ticks.page)
        munmap(ticks.page, (size_t)getpagesize());
    if (ticks.has_timer)
        timer_delete(ticks.timer);
    ticks = (Ticks){0};
}

void ticks_restart(uint64_t nanoseconds) {
    if (owns_descriptor()) {
        ticks.period = nanoseconds;
        ioctl(ticks.descriptor, PERF_EVENT_IOC_PERIOD, &ticks.period);
    } else if (ticks.page) {
        ticks_stop();
        ticks_start(nanoseconds);
    }
}

uint64_t ticks_period(void) {
    return ticks.page ? ticks.period : 0;
}

/* A socket's urgent data comes with another code. */
bool is_tick(const siginfo_t *info) {
    return info->si_code == SI_TIMER ? info->si_value.sival_ptr == &ticks
                                     : info->si_code == POLL_IN;
}
