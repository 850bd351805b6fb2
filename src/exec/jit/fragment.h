/* A run of steps as one loop over a tile, with values in vector registers. */
#pragma once

#include "exec/jit/uses.h"
#include "exec/jit/x86.h"

/* A longer loop would not fit the processor's cache of decoded instructions. */
enum { LONGEST_FRAGMENT = 256 };

/* Bounds on the code for one step, and for the rest of a fragment. */
enum { STEP_BYTES = 512, FRAGMENT_BYTES = 1024 };

/* What the fragments of one batch share. */
typedef struct {
    Assembler assembler;
    const Plan *plan;
    const Batch *batch;
    const Uses *uses;
    Numbering numbering;
    uint8_t *homes;   /* by tile number; zero between fragments */
    float *constants; /* from constants_open */
    size_t constant_count;
} Compiler;

/* Room for the constants of so many steps. NULL if region->failed. */
float *constants_open(size_t steps, Region *region, int node);

/* Rows in one pass through the loop. */
uint32_t fragment_rows(const Compiler *compiler);

/* Writes a Fragment for steps `begin` up to `end`, which all have instructions and belong to one
 * job. Unless `output` is 0, it also tallies the regression loss of that place, for whole passes.
 */
void fragment_write(Compiler *compiler, uint32_t begin, uint32_t end, Place output);
