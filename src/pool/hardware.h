/* What the system says of the processor, for the record of a measurement. */
#pragma once

#include <hwloc.h>
#include <lineal/machine.h>

/* Fills in the processor, its caches, and the fields from `model` on. Reads `simulated`. */
void hardware_describe(lineal_machine *machine, hwloc_topology_t hwloc,
                       hwloc_const_bitmap_t allowed);
