/* Limits on this process that hwloc does not read: its control group's, and those of ulimit. */
#pragma once

#include <stdint.h>

typedef struct {
    double cpus;     /* 0 if unlimited */
    uint64_t memory; /* bytes; 0 if unlimited */
} CgroupLimits;

/* Reads /proc/self/cgroup and /sys/fs/cgroup below `root`, which is "" outside tests. */
CgroupLimits cgroup_limits(const char *root);

/* Bytes of memory in the machine, or the lowest limit: the control group's, ulimit -v or -d. */
uint64_t memory_available(CgroupLimits limits);

/* `available`, or what ulimit still lets the process map if that is less. */
uint64_t memory_spare(uint64_t available);
