/* Sharing within a batch: its lists, and the tiles that hold the values. */
#include "exec/ir/share.h"

#define NO_TILE UINT32_MAX

Sharing *share_open(size_t most_steps, Region *region, int node) {
    Sharing *sharing = region_take(region, node, 1, sizeof *sharing);
    if (!sharing)
        return NULL;
    sharing->first = region_take(region, node, LEAF_LISTS + most_steps, sizeof(uint32_t));
    sharing->next = region_take(region, node, most_steps, sizeof(uint32_t));
    sharing->tile_of = region_take(region, node, most_steps + 1, sizeof(uint32_t));
    sharing->free_tiles = region_take(region, node, most_steps + 1, sizeof(uint32_t));
    return region->failed ? NULL : sharing;
}

void share_begin(Sharing *sharing) {
    for (size_t list = 0; list < LEAF_LISTS; list++)
        sharing->first[list] = NO_STEP;
}

typedef struct {
    uint32_t *tile_of, *free_tiles;
    uint32_t taken, peak;
    uint32_t nowhere; /* stands in tile_of for places that are not values */
    Place tiles;
    size_t tile_bytes;
} Allocator;

/* Going backwards, a value takes a tile when it is first met, which is at its last use. No branch,
 * because neither question can be predicted. */
ALWAYS_INLINE void locate(Allocator *allocator, Place *place) {
    uint64_t is_value = -(uint64_t)((*place & PLACE_TAG) == PLACE_TILE);
    uint32_t *known = &allocator->tile_of[(((*place >> 2) - LEAF_LISTS) & is_value) |
                                          (allocator->nowhere & ~is_value)];
    uint32_t fresh = *known == NO_TILE;
    uint32_t tile = *known = *known & (allocator->free_tiles[allocator->taken] | (fresh - 1));
    allocator->taken += fresh;
    allocator->peak = MAX(allocator->peak, allocator->taken);
    *place = ((allocator->tiles + tile * allocator->tile_bytes) & is_value) | (*place & ~is_value);
}

/* A linear scan, backwards. The tile that a step writes is free before that step, and the last
 * freed is the first reused, so most steps work in place on a few tiles that stay in L1. */
size_t share_assign_tiles(Plan *plan, const Batch *batch) {
    Allocator allocator = {.tile_of = plan->sharing->tile_of,
                           .free_tiles = plan->sharing->free_tiles,
                           .nowhere = plan->count,
                           .tiles = (Place)batch->shared,
                           .tile_bytes = batch->tile * sizeof(float)};
    for (uint32_t i = 0; i <= plan->count; i++) {
        allocator.tile_of[i] = i == allocator.nowhere ? 0 : NO_TILE;
        allocator.free_tiles[i] = i;
    }
    const uint32_t width = batch->scoring->width;
    for (uint32_t i = plan->count; i--;) {
        Step *step = &plan->steps[i];
        if (step->code / FORMS == STEP_FINISH) {
            for (uint32_t output = 0; output < width; output++)
                locate(&allocator, &plan->outputs[(size_t)step->job * width + output]);
            continue;
        }
        if (step->code / FORMS == STEP_EXPECT) {
            locate(&allocator, &step->a);
            continue;
        }
        if (allocator.tile_of[i] == NO_TILE) /* never read: an intron that was kept */
            locate(&allocator, &step->to);
        uint32_t tile = allocator.tile_of[i];
        step->to = allocator.tiles + tile * allocator.tile_bytes;
        allocator.free_tiles[--allocator.taken] = tile;
        locate(&allocator, &step->a);
        locate(&allocator, &step->b);
        if (step->condition != PLACE_CONSTANT)
            locate(&allocator, &step->condition);
    }
    return allocator.peak * allocator.tile_bytes;
}
