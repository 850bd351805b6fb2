/* A run of steps as one loop over a tile, with values in vector registers. */
#pragma once

#include "exec/jit/pages.h"
#include "exec/jit/uses.h"

/* A longer loop would not fit the processor's cache of decoded instructions. */
enum { LONGEST_FRAGMENT = 256 };

/* Bounds on the code for one step, and for the rest of a fragment. */
enum { STEP_BYTES = 512, FRAGMENT_BYTES = 1024 };

/* A worker's workspace for the native back end. */
typedef struct {
    Plan *plan;
    Pages pages;
    Uses *uses;
    TileUses *tile_uses;
    uint8_t *group_of; /* for the Allocator */
    float *constants;  /* from constants_open */
    bool wide;         /* AVX-512, and not AVX2 */

    /* Of the batch in hand. */
    const Batch *batch;
    Numbering numbering;
    uint8_t *at; /* where its next code goes */
    size_t constant_count;
} Compiler;

/* Room for the constants of so many steps. NULL if region->failed. */
float *constants_open(size_t steps, Region *region, int node);

/* Rows in one pass through the loop. */
uint32_t fragment_rows(const Compiler *compiler);

/* Writes a Fragment for steps `begin` up to `end`, which have machine code and belong to one job.
 * Unless `output` is 0, it also tallies that place's regression loss, for whole passes. */
void fragment_write(Compiler *compiler, uint32_t begin, uint32_t end, Place output);
