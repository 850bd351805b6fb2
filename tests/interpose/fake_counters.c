/* For LD_PRELOAD: stands in for perf_event_open, as FAKE_COUNTERS says. A counter that runs counts
 * 100 for each read.
 *
 *   denied        every event is refused, as under Debian's default
 *   unprivileged  events that include kernel mode are refused
 *   multiplexed   cycles run half the time; other events never run
 *   crowded       only the first four events that a thread has open run
 *   hybrid        of the PMUs in the folder FAKE_PMUS, the thread is on that of type 8 for three
 *                 quarters of the time, and on the default one, of type 4, for the rest
 *   efficient     likewise, but always on that of type 8
 *   plain         every event runs */
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { READINGS = 2000, REAL_COUNTERS = 4, MOST_FILES = 4096 };

static _Thread_local bool is_counter[MOST_FILES];
static _Thread_local int open_counters;

static bool mode_is(const char *name) {
    const char *mode = getenv("FAKE_COUNTERS");
    return !strcmp(mode ? mode : "denied", name);
}

static uint64_t quarters_running(const struct perf_event_attr *event) {
    bool efficient = event->config >> 32 == 8;
    if (mode_is("multiplexed"))
        return event->type == PERF_TYPE_HARDWARE &&
                       (uint32_t)event->config == PERF_COUNT_HW_CPU_CYCLES
                   ? 2
                   : 0;
    if (mode_is("crowded"))
        return open_counters < REAL_COUNTERS ? 4 : 0;
    if (mode_is("hybrid"))
        return efficient ? 3 : 1;
    return !mode_is("efficient") || efficient ? 4 : 0;
}

static long open_fake(const struct perf_event_attr *event, unsigned long flags) {
    if (mode_is("denied") || (mode_is("unprivileged") && !event->exclude_kernel)) {
        errno = EACCES;
        return -1;
    }
    uint64_t quarters = quarters_running(event), readings[READINGS][3];
    for (uint64_t i = 0; i < READINGS; i++)
        memcpy(readings[i], (uint64_t[]){quarters ? 100 * i : 0, 4 * i, quarters * i},
               sizeof readings[i]);
    int file = memfd_create("counter", flags & PERF_FLAG_FD_CLOEXEC ? MFD_CLOEXEC : 0);
    if (file < 0 || file >= MOST_FILES || pwrite(file, readings, sizeof readings, 0) < 0)
        return -1;
    is_counter[file] = true;
    open_counters++;
    return file;
}

long syscall(long number, ...) {
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_perf_event_open)
        return open_fake((const struct perf_event_attr *)words[0], (unsigned long)words[4]);
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

int close(int file) {
    if (file >= 0 && file < MOST_FILES && is_counter[file]) {
        is_counter[file] = false;
        open_counters--;
    }
    return (int)syscall(SYS_close, file);
}

/* With 64-bit offsets, which the build asks for, this is named glob64. */
int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found) {
    static const char folder[] = "/sys/bus/event_source/devices";
    const char *fake = getenv("FAKE_PMUS");
    char moved[4096];
    if (!strncmp(pattern, folder, strlen(folder))) {
        snprintf(moved, sizeof moved, "%s%s", fake ? fake : "/dev/null", pattern + strlen(folder));
        pattern = moved;
    }
    __typeof__(glob) *real = (__typeof__(glob) *)dlsym(RTLD_NEXT, "glob64");
    return real(pattern, flags, on_error, found);
}
