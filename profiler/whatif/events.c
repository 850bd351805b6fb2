/* Opening perf events that signal a thread. */
#include "events.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int event_open(struct perf_event_attr event, int thread, int signal) {
    event.size = sizeof event;
    event.disabled = event.exclude_kernel = event.exclude_hv = event.remove_on_exec = 1;
    const int file =
        (int)syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (file >= 0 && !fcntl(file, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, thread}) &&
        !fcntl(file, F_SETSIG, signal) && !fcntl(file, F_SETFL, O_ASYNC))
        return file;
    const int refusal = errno;
    if (file >= 0)
        close(file);
    return -refusal;
}

int ticks_open(int thread, int signal, int64_t period) {
    return event_open((struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                               .config = PERF_COUNT_SW_TASK_CLOCK,
                                               .sample_period = (uint64_t)period},
                      thread, signal);
}

/* AArch64 cannot step over a breakpoint whose signal has a handler, and would meet it for ever. */
int breakpoint_open(int thread, int signal, uintptr_t address) {
#ifndef __x86_64__
    return -ENOSYS;
#endif
    return event_open((struct perf_event_attr){.type = PERF_TYPE_BREAKPOINT,
                                               .bp_type = HW_BREAKPOINT_X,
                                               .bp_addr = address,
                                               .bp_len = sizeof(long),
                                               .sample_period = 1},
                      thread, signal);
}

void event_enable(int file) {
    ioctl(file, PERF_EVENT_IOC_ENABLE, 0);
}

void ticks_set_period(int file, int64_t period) {
    ioctl(file, PERF_EVENT_IOC_PERIOD, &period);
}
