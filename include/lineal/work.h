/* What an evaluator or a run has done so far, and what it avoided. */
#ifndef LINEAL_WORK_H
#define LINEAL_WORK_H

#include <stdbool.h>
#include <stdint.h>

typedef struct lineal_work {
    /* Seconds, summed over workers. */
    double interpret, copy, select, wait, other;

    /* Instructions times rows. Nominal is the sum of the six that follow it. */
    uint64_t nominal, executed, saved_by_introns, saved_by_memo, saved_by_traces, saved_by_sharing,
        saved_by_speculation;
    uint64_t rolled_back; /* run again after a miss, on top of those */

    /* While traces are stored: the same for offspring that differ from their parent and are run. */
    uint64_t varied_nominal, varied_saved_by_traces;

    uint64_t programs;
    uint64_t memo_hits, memo_evictions;
    uint64_t trace_hits;         /* programs that resumed from a snapshot */
    uint64_t snapshots_stored;   /* ever */
    uint64_t snapshots_evicted;  /* overwritten once no program descended from them */
    uint64_t snapshots_declined; /* not stored, because the arena was full */
    uint64_t snapshot_bytes_saved, snapshot_bytes_restored;
    uint64_t arena_bytes; /* the most in use, summed over workers */
    uint64_t memo_bytes;
    uint64_t speculated_tiles, speculation_misses; /* each a program on a tile */
    uint64_t steals;
    uint64_t trials; /* chunks in which another version was tried */

    double serial;  /* seconds of the phases above that one worker spends while all others wait */
    double migrate; /* seconds; a phase of its own */

    /* Seconds within `interpret`, and then within `copy`. Where a part lasts only microseconds, a
     * sample of its stretches is timed. */
    double compile, execute, readout, loss, refine, breed;
    double vary, admit;

    /* With a readout. Offspring are chosen among candidates, each a parent with one other term. */
    uint64_t screened;           /* candidates that were run, and rated by their inner products */
    uint64_t fitted;             /* programs that got the full score */
    uint64_t products_computed;  /* inner products for those, each over all rows */
    uint64_t products_inherited; /* likewise, but taken from the parent */

    double formulas; /* seconds within `interpret`, in walks over whole formulas */
} lineal_work;

/* A stretch of generations, or of calls to an evaluator, under one choice of the automatic
 * settings. After 63 changes, the last stage stands for all the rest. */
typedef struct lineal_stage {
    uint64_t first, count; /* generations, from 0 */
    double seconds;
    const char *backend;
    uint32_t threads, tile;
    bool sharing, speculating;
    uint32_t cache_points;
    char reason[96];
} lineal_stage;

#endif
