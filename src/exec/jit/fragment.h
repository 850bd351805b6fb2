/* A run of steps as one loop over a tile, with values in vector registers. */
#pragma once

#include "exec/jit/pages.h"
#include "exec/jit/stencil.h"
#include "exec/jit/uses.h"

/* In steps. A longer loop would not fit the processor's cache of decoded instructions. */
enum { LONGEST_FRAGMENT = 256 };

/* Bounds on the code for one step apart from its stencil, and for the rest of a fragment. */
enum { STEP_BYTES = 768, FRAGMENT_BYTES = 1024 };

/* A worker's workspace for the native back end. */
typedef struct {
    Plan *plan;
    Pages pages;
    Uses *uses;
    TileUses *tile_uses;
    uint8_t *group_of; /* for the Allocator */
    float *constants;  /* a Constants, and then those of the batch */
    bool wide;         /* AVX-512, and not AVX2 */
    const StepCode *code;
    const Stencil *stencils; /* for its instruction set */

    /* Of the batch in hand. */
    const Batch *batch;
    Numbering numbering;
    uint8_t *at; /* where its next code goes */
    size_t constant_count;
} Compiler;

/* Steps that have machine code and belong to one job. */
typedef struct {
    uint32_t begin, end, stencil_bytes;
} Extent;

/* Writes a Fragment, and returns the rows in one pass through its loop. Unless `output` is 0, it
 * also tallies that place's regression loss, for whole passes. */
uint32_t fragment_write(Compiler *compiler, Extent extent, Place output);
