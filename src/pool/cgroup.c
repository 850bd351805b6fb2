/* Limits on this process: those of its control group, versions 1 and 2, and those of ulimit. */
#include "pool/cgroup.h"

#include "base/common.h"
#include "base/input.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The numbers on a file's first line; 0 for a missing file, "max" or -1. */
static void read_numbers(const char *folder, const char *name, double numbers[2]) {
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    Phrase line = input_line(path, "");
    char *at = line.text;
    for (int i = 0; i < 2; i++) {
        long long number = strtoll(at, &at, 10);
        numbers[i] = number > 0 ? (double)number : 0;
    }
}

static void tighten(CgroupLimits *limits, const char *folder) {
    double quota[2], period[2], memory[2];
    read_numbers(folder, "cpu.max", quota);
    if (quota[0] == 0) {
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    if (quota[0] > 0 && quota[1] > 0 && (limits->cpus == 0 || quota[0] / quota[1] < limits->cpus))
        limits->cpus = quota[0] / quota[1];

    /* Above memory.high a process is not killed, but all but stopped. */
    const char *const memory_files[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
    for (size_t i = 0; i < COUNT_OF(memory_files); i++) {
        read_numbers(folder, memory_files[i], memory);
        if (memory[0] > 0 && (!limits->memory || memory[0] < (double)limits->memory))
            limits->memory = (uint64_t)memory[0];
    }
}

/* `line` is "number:controllers:group". A limit on any ancestor of the group binds too. */
static void follow(CgroupLimits *limits, const char *root, char *line) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    const char *group = strsep(&line, "\n");
    if (!group)
        return;
    char folder[PATH_MAX];
    size_t top = (size_t)snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s", root, controllers);
    if (top >= sizeof folder)
        return;
    snprintf(folder + top, sizeof folder - top, "%s", group);
    for (;;) {
        tighten(limits, folder);
        char *slash = strrchr(folder + top, '/');
        if (!slash)
            return;
        *slash = 0;
    }
}

CgroupLimits cgroup_limits(const char *root) {
    CgroupLimits limits = {0};
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file)
        return limits;
    while (fgets(line, sizeof line, file))
        follow(&limits, root, line);
    fclose(file);
    return limits;
}

static uint64_t soft_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) ? UINT64_MAX : limit.rlim_cur;
}

/* ulimit -v and -d. Both count what is mapped, whether or not it is ever touched. */
static uint64_t mapping_limit(void) {
    return MIN(soft_limit(RLIMIT_AS), soft_limit(RLIMIT_DATA));
}

uint64_t memory_available(CgroupLimits limits) {
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return MIN(limits.memory ? MIN(limits.memory, installed) : installed, mapping_limit());
}

uint64_t memory_spare(uint64_t available) {
    const uint64_t limit = mapping_limit();
    if (limit == RLIM_INFINITY)
        return available;
    double pages[2];
    read_numbers("/proc/self", "statm", pages);
    const uint64_t mapped = (uint64_t)pages[0] * (uint64_t)sysconf(_SC_PAGESIZE);
    return MIN(available, limit - MIN(mapped, limit));
}
