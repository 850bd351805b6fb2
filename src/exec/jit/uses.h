/* When the value in each tile of a plan is needed next, and last. */
#pragma once

#include "exec/ir/plan.h"

#define NEVER UINT32_MAX

enum { USE_A, USE_B, USE_CONDITION, USE_RESULT, USE_KINDS };

/* Of one step. All numbers are those of later steps. */
typedef struct {
    uint32_t next[USE_KINDS]; /* or NEVER */
    uint32_t last_of_result;  /* or 0 */
} Uses;

typedef struct {
    uint32_t next, last;
} TileUses;

/* Numbers the tiles of a compiled batch from 1. All other places are 0. */
typedef struct {
    Place first;
    uint64_t reciprocal; /* 2^32 over the bytes of a tile, rounded up */
    uint32_t count;      /* one more than the highest number */
} Numbering;

Numbering numbering_for(const Plan *plan, const Batch *batch, Compiled compiled);

static inline uint32_t tile_number(Numbering numbering, Place place) {
    uint32_t number = (uint32_t)((place - numbering.first) * numbering.reciprocal >> 32) + 1;
    return number & -(uint32_t)((place & PLACE_TAG) == PLACE_TILE);
}

/* Fills in `uses` for each step. `scratch` has room for each tile number. */
void find_uses(const Plan *plan, uint32_t width, Numbering numbering, Uses *uses,
               TileUses *scratch);
