/* Speculation: running programs without the work that their conditions seem never to need.
 *
 * A sample of rows shows which guards always fail and which always pass. The speculative version of
 * a program keeps such a guard only as a check, and drops all that then becomes an intron. Where a
 * check fails, the tile is rolled back and the program itself runs. */
#pragma once

#include "exec/backend.h"
#include <lineal/work.h>

/* A compiled batch. */
typedef struct {
    const Backend *backend;
    void *workspace;
    Batch batch;
    Compiled compiled;
    lineal_work *work;
} Execution;

typedef struct Speculation Speculation;

/* `interpreter` runs samples and rolled-back tiles. NULL if region->failed. */
Speculation *speculation_open(const Backend *interpreter, BatchLimits limits, Region *region,
                              int node);

bool has_conditions(const Batch *batch);

/* Samples a batch of effective code from row `first`. If that is worth it, it gives the batch
 * speculative jobs and alarms, which last until the next call. Returns has_conditions. */
bool speculation_begin(Speculation *speculation, Batch *batch, size_t first);

/* As Backend.run, for all or part of a batch that has alarms. It may compile the batch again. */
void speculation_run(Speculation *speculation, Execution *execution, size_t first, size_t rows);

/* Moves what sharing saved on so many rows out of the executed instructions. */
static inline void credit_sharing(const Execution *execution, uint64_t rows) {
    execution->work->executed -= execution->compiled.shared * rows;
    execution->work->saved_by_sharing += execution->compiled.shared * rows;
}
