/* The CPUs and memory that this process may use, and the place of each worker among them. */
#pragma once

#include "pool/cgroup.h"
#include "settings/settings.h"
#include <hwloc.h>
#include <lineal/machine.h>
#include <sched.h>

/* Room for 8,192 CPUs, the most that Linux supports. */
typedef struct {
    cpu_set_t sets[8];
} CpuMask;

typedef struct {
    hwloc_topology_t hwloc;
    hwloc_bitmap_t allowed; /* CPUs */
    bool keeps_to_nodes;    /* workers are not pinned, but each stays beside its memory */
    lineal_machine machine; /* all but its `isa` */
} Topology;

/* Uses the settings threads, placement, pin and forecast. Call topology_close after a failure
 * too. */
lineal_status topology_open(Topology *topology, const lineal_settings *settings,
                            CgroupLimits limits, lineal_error *error);
void topology_close(Topology *topology);

/* The CPUs of a worker that is pinned, or keeps to its node. */
CpuMask topology_binding(const Topology *topology, size_t worker);

/* One of `count` even parts of the CPUs: neighbouring whole cores, if there are enough. */
CpuMask topology_share(const Topology *topology, unsigned own, unsigned count);

/* Orders pairs of workers: 0 on one node, 1 in one package, and 2 otherwise. */
int topology_distance(const Topology *topology, size_t worker, size_t other);

/* Bytes of memory on a node, by its operating system number. */
uint64_t topology_node_memory(const Topology *topology, unsigned node);
