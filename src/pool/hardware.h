/* What the system says of the processor, for the record of a measurement. */
#pragma once

#include <hwloc.h>
#include <lineal/machine.h>

/* Fills in what hwloc knows: the processor, its kinds of core and its caches. */
void hardware_describe(lineal_machine *machine, hwloc_topology_t hwloc,
                       hwloc_const_bitmap_t allowed);

/* Adds the kernel, and the governor and clock of the first worker's CPU. These are read from files,
 * which a pool that starts has no need of. */
void hardware_describe_system(lineal_machine *machine);
