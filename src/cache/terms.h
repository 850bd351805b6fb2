/* Readouts that are kept across generations: a program's inner products, and its terms' values.
 *
 * Each lies in the arena of the worker that computed it, and any worker may read it, so a term is
 * run once however the work is dealt out. Relatives point to the same columns. Nothing changes once
 * it is stored, and what no program refers to is found by marking and then overwritten. */
#pragma once

#include "base/common.h"
#include "cache/arena.h"
#include "cache/memo.h"

typedef struct {
    MemoKey key;
    Snapshot *column; /* NULL for a term that is absent or of no use */
} StoredTerm;

/* It is followed by a StoredTerm for each register, and then by the caller's fit. */
typedef struct {
    MemoKey key;     /* of the whole program */
    Snapshot *place; /* NULL if it is not in an arena */
    uint32_t width;
    StoredTerm terms[];
} Readout;

static inline size_t readout_bytes(uint32_t width, size_t fit_bytes) {
    return roundup(sizeof(Readout) + width * sizeof(StoredTerm) + fit_bytes, CACHE_LINE_PAIR);
}

static inline void *readout_fit(const Readout *readout) {
    return (void *)(readout->terms + readout->width);
}

/* One worker's arena, laid out for both. */
typedef struct {
    Arena readouts, columns;
} TermArena;

typedef struct {
    uint32_t width;
    size_t fit_bytes, column_floats;
} TermShape;

/* What a run can use for each program of its population, in all arenas together. */
size_t term_bytes_per_program(TermShape shape);

/* An empty arena in `bytes` of `memory`, which stays the caller's. */
TermArena term_arena_over(void *memory, size_t bytes, TermShape shape);

/* Keeps a readout, which may be NULL, and its columns through `epoch`, as snapshot_keep does. */
void readout_keep(const Readout *readout, uint64_t epoch);
