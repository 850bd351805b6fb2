/* The CPUs and memory that this process may use, and the place of each worker among them. */
#pragma once

#include "pool/cgroup.h"
#include "settings/settings.h"
#include <hwloc.h>
#include <lineal/machine.h>

typedef struct {
    hwloc_topology_t hwloc;
    lineal_machine machine; /* all but its `isa` */
} Topology;

/* Uses the settings threads, placement and pin. Call topology_close after a failure too. */
lineal_status topology_open(Topology *topology, const lineal_settings *settings,
                            CgroupLimits limits, lineal_error *error);
void topology_close(Topology *topology);

/* Orders pairs of workers: 0 on one node, 1 in one package, and 2 otherwise. */
int topology_distance(const Topology *topology, size_t worker, size_t other);

/* Bytes of memory on a node, by its operating system number. */
uint64_t topology_node_memory(const Topology *topology, unsigned node);
