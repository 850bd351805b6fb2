/* A worker's arena, laid out as snapshots of equal size.
 *
 * Nothing is freed. Each generation stamps the snapshots that its programs descend from, and one
 * without the current stamp may be overwritten. Workers can so share snapshots with no counts,
 * locks or remote frees.
 *
 * A full arena declines new snapshots and never evicts a stamped one. `lineal bench lifetimes`
 * shows why: most snapshots die unused after one generation, and the older one is, the likelier it
 * is to be needed again. */
#pragma once

#include "program/liveness.h"
#include <lineal/work.h>
#include <stdatomic.h>

/* The registers of a program after `position` instructions, on every row. */
typedef struct Snapshot {
    struct Snapshot *earlier; /* of the same execution; may lie in another worker's arena */
    float *values;            /* a column for each register */
    RegisterSet held;         /* the columns that were written */
    uint32_t position;
    uint64_t born;
    _Atomic uint64_t stamp; /* the last generation that needed it */
} Snapshot;

typedef struct {
    Snapshot *snapshots;
    float *values;
    size_t snapshot_floats;
    size_t capacity, used; /* in snapshots; those past `used` were never touched */
    size_t cursor;         /* those before it are needed in `generation` */
    uint64_t generation;
} Arena;

/* An empty arena in `bytes` of `memory`, which stays the caller's. */
Arena arena_over(void *memory, size_t bytes, size_t snapshot_floats);

/* Keeps a snapshot and all earlier ones through `generation`, which counts from 1. Any worker may
 * call it, but all must be done before the generation's first arena_take. */
void snapshot_keep(Snapshot *snapshot, uint64_t generation);

/* A snapshot to fill that is kept through `generation`, or NULL if all are in use. It takes the
 * lowest free one, so that the memory in use stays small and warm. */
Snapshot *arena_take(Arena *arena, uint64_t generation, lineal_work *work);

static inline size_t arena_bytes_used(const Arena *arena) {
    return arena->used * (arena->snapshot_floats * sizeof(float) + sizeof(Snapshot));
}
