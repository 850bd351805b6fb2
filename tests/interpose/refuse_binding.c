/* For LD_PRELOAD: refuses to bind threads, as some containers do, and says so. */
#include <errno.h>
#include <sched.h>
#include <stdio.h>

int sched_setaffinity(pid_t thread, size_t size, const cpu_set_t *set) {
    (void)thread, (void)size, (void)set;
    fputs("binding refused\n", stderr);
    errno = EPERM;
    return -1;
}
