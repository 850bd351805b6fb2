/* Sharing within a batch, by value numbering: a step that an earlier program has is not run again.
 *
 * Relatives repeat most of each other's steps. Here an offspring reads those values where its
 * relative left them, for the same tile of rows and so still in cache. Nothing is copied, and
 * nothing is kept between generations.
 *
 * While a batch is lowered, a PLACE_TILE holds the number of its value's list (see below).
 * share_assign_tiles then turns numbers into addresses. */
#pragma once

#include "exec/ir/plan.h"

/* A step is filed under the newest value that it reads, or in one of a few lists if it reads none.
 * Most lists are empty or hold the very step sought, and neighbours are near in memory, which makes
 * this quicker than a hash table. A search gives up early, so that no batch takes quadratic time.
 */
enum { LEAF_LISTS = 1024, LONGEST_SEARCH = 32 };

#define NO_STEP UINT32_MAX

struct Sharing {
    uint32_t *first;      /* of each list: the leaf lists, then one for each step */
    uint32_t *next;       /* by step */
    uint32_t *tile_of;    /* by step */
    uint32_t *free_tiles; /* a stack */
};

/* NULL if region->failed. */
Sharing *share_open(size_t most_steps, Region *region, int node);

/* Forgets the last batch. */
void share_begin(Sharing *sharing);

static inline Place step_place(size_t number) {
    return (Place)(LEAF_LISTS + number) << 2 | PLACE_TILE;
}

static inline uint64_t list_of(const Step *step) {
    Place a = step->a & -(Place) !(step->a & PLACE_TAG),
          b = step->b & -(Place) !(step->b & PLACE_TAG);
    if (a | b)
        return MAX(a, b) >> 2;
    return ((step->a * 3 + step->b) * 0x9e3779b97f4a7c15U >> 32) % LEAF_LISTS;
}

/* The number of an earlier step like this one. If there is none it is filed as `number`. */
static inline uint32_t share_find(Sharing *sharing, const Step *steps, const Step *step,
                                  uint32_t number) {
    uint32_t *first = &sharing->first[list_of(step)];
    for (uint32_t at = *first, tries = 0; at != NO_STEP && tries < LONGEST_SEARCH;
         at = sharing->next[at], tries++)
        if (!((steps[at].a ^ step->a) | (steps[at].b ^ step->b) |
              (steps[at].condition ^ step->condition) | (steps[at].code ^ step->code)))
            return at;
    sharing->first[LEAF_LISTS + number] = NO_STEP;
    sharing->next[number] = *first;
    return *first = number;
}

/* Gives each value a tile of batch->shared from its step to its last use. Returns the bytes that
 * this takes; if there are not so many, the plan must not be run. */
size_t share_assign_tiles(Plan *plan, const Batch *batch);
