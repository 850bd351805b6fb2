/* For LD_PRELOAD: stands in for perf_event_open, as FAKE_COUNTERS says.
 *
 *   denied       every event is refused, as under Debian's default
 *   multiplexed  cycles count 100 a read while running half the time; other events never run */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { READINGS = 2000 };

static long open_fake(const struct perf_event_attr *event) {
    const char *mode = getenv("FAKE_COUNTERS");
    int ends[2];
    if (!mode || !strcmp(mode, "denied") || pipe(ends)) {
        errno = EACCES;
        return -1;
    }
    uint64_t runs = event->type == PERF_TYPE_HARDWARE && event->config == PERF_COUNT_HW_CPU_CYCLES;
    for (uint64_t i = 0; i < READINGS; i++)
        if (write(ends[1], (uint64_t[]){100 * i * runs, 2 * i, i * runs}, 3 * sizeof(uint64_t)) < 0)
            break;
    close(ends[1]);
    return ends[0];
}

long syscall(long number, ...) {
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_perf_event_open)
        return open_fake((const struct perf_event_attr *)words[0]);
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
