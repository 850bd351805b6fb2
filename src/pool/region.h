/* Memory placed on a NUMA node, in blocks that are released together. */
#pragma once

#include "pool/topology.h"

enum { ANY_NODE = -1, INTERLEAVED = -2 };

typedef struct Mapping Mapping;

/* Start from {.topology = ...}. */
typedef struct {
    const Topology *topology;
    Mapping *mappings;
    bool huge_pages; /* for large blocks that are used whole; of others they only waste time */
    bool failed;     /* some region_take returned NULL, so one test can follow many calls */
} Region;

/* Zeroed memory, aligned to CACHE_LINE_PAIR, that takes up pages only once it is touched. `node`
 * is an operating system number, ANY_NODE or INTERLEAVED; it is a wish that may be refused. */
void *region_take(Region *region, int node, size_t count, size_t size);

/* The region is empty and usable afterwards. */
void region_release(Region *region);
