/* Register allocation for one fragment, in a single pass that spills by Belady's rule. It knows no
 * machine. A value lives in a group of vector registers, one for each of the vectors that a pass
 * interleaves, or else in the tile that the plan gave it. Groups count from 1, and 0 is none. */
#pragma once

#include "exec/jit/uses.h"

enum { MOST_GROUPS = 7 };

typedef struct {
    Place place;
    uint32_t next; /* the step that reads it */
    bool stored;   /* its tile holds it too */
} Value;

typedef struct {
    Numbering numbering;
    uint8_t *group_of; /* by tile number; zero between fragments */
    uint32_t end;      /* the step after the fragment */
    uint32_t free;     /* a bit for each group */
    Value values[1 + MOST_GROUPS];
} Allocator;

/* What the code for one step must do. */
typedef struct {
    unsigned groups[USE_KINDS]; /* of the operands and the result */
    Place spill;                /* 0, or where the result's group is stored beforehand */
    bool store;                 /* the result goes to its place too */
} Allocation;

ALWAYS_INLINE uint8_t *group_of(const Allocator *allocator, Place place) {
    return &allocator->group_of[tile_number(allocator->numbering, place)];
}

/* Belady's rule: evicts the value whose next use is the furthest. That is never an operand of this
 * step, since there are more groups than operands. Returns Allocation.spill. */
ALWAYS_INLINE Place evict(Allocator *allocator, unsigned groups) {
    assert(groups > USE_RESULT && groups <= MOST_GROUPS);
    unsigned victim = 1;
    for (unsigned group = 2; group <= groups; group++)
        if (allocator->values[group].next > allocator->values[victim].next)
            victim = group;
    *group_of(allocator, allocator->values[victim].place) = 0;
    allocator->free |= 1U << victim;
    return allocator->values[victim].stored ? 0 : allocator->values[victim].place;
}

/* A result that is needed after the fragment is stored at once. Returns whether it is. */
ALWAYS_INLINE bool keep_result(Allocator *allocator, Place place, unsigned group,
                               const Uses *uses) {
    const bool column = place & PLACE_COLUMN;
    const bool stored = column || uses->last_of_result >= allocator->end;
    const bool needed = !column & (uses->next[USE_RESULT] < allocator->end);
    allocator->values[group] = (Value){place, uses->next[USE_RESULT], stored};
    allocator->free ^= (uint32_t)needed << group;
    *group_of(allocator, place) = group & -(unsigned)needed;
    return stored;
}

/* Frees the groups of operands that the fragment does not read again, and takes one of the
 * `groups` for the result. */
ALWAYS_INLINE Allocation allocate(Allocator *allocator, unsigned groups, const Step *step,
                                  const Uses *uses) {
    const Place places[] = {step->a, step->b, step->condition};
    Allocation made = {0};
    for (int k = 0; k < USE_RESULT; k++) {
        made.groups[k] = *group_of(allocator, places[k]);
        allocator->free |= (uint32_t)(uses->next[k] >= allocator->end) << made.groups[k] & ~1U;
    }
    if (!allocator->free)
        made.spill = evict(allocator, groups);
    for (int k = 0; k < USE_RESULT; k++) {
        allocator->values[made.groups[k]].next = uses->next[k];
        *group_of(allocator, places[k]) =
            made.groups[k] & -(unsigned)(uses->next[k] < allocator->end);
    }
    made.groups[USE_RESULT] = __builtin_ctz(allocator->free);
    made.store = step->code / FORMS != STEP_EXPECT &&
                 keep_result(allocator, step->to, made.groups[USE_RESULT], uses);
    return made;
}
