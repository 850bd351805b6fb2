/* The CPU quota and memory limit of this process's control group, which hwloc does not read. */
#pragma once

#include <stdint.h>

typedef struct {
    double cpus;     /* 0 if unlimited */
    uint64_t memory; /* bytes; 0 if unlimited */
} CgroupLimits;

/* Reads /proc/self/cgroup and /sys/fs/cgroup below `root`, which is "" outside tests. */
CgroupLimits cgroup_limits(const char *root);

/* Bytes of memory in the machine, or the limit if that is lower. */
uint64_t memory_available(CgroupLimits limits);
