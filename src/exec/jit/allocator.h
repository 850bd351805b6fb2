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
} Held;

typedef struct {
    Numbering numbering;
    uint8_t *group_of; /* by tile number; zero between fragments */
    uint32_t end;      /* the step after the fragment */
    uint32_t free;     /* a bit for each group */
    Held values[1 + MOST_GROUPS];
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

/* Frees a group. Returns where its value must be stored first, or 0. */
ALWAYS_INLINE Place evict(Allocator *allocator, unsigned group) {
    *group_of(allocator, allocator->values[group].place) = 0;
    allocator->free |= 1U << group;
    return allocator->values[group].stored ? 0 : allocator->values[group].place;
}

ALWAYS_INLINE void relocate(Allocator *allocator, unsigned from, unsigned to) {
    allocator->values[to] = allocator->values[from];
    *group_of(allocator, allocator->values[to].place) = to;
    allocator->free ^= 1U << from | 1U << to;
}

/* Belady's rule. It may be an operand's, since a step writes its result last. */
ALWAYS_INLINE unsigned needed_last(const Allocator *allocator, unsigned groups) {
    assert(groups <= MOST_GROUPS);
    unsigned victim = 1;
    for (unsigned group = 2; group <= groups; group++)
        if (allocator->values[group].next > allocator->values[victim].next)
            victim = group;
    return victim;
}

/* A result that is needed after the fragment is stored at once. Returns whether it is. */
ALWAYS_INLINE bool keep_result(Allocator *allocator, Place place, unsigned group,
                               const Uses *uses) {
    const bool column = place & PLACE_COLUMN;
    const bool stored = column || uses->last_of_result >= allocator->end;
    const bool needed = !column & (uses->next[USE_RESULT] < allocator->end);
    allocator->values[group] = (Held){place, uses->next[USE_RESULT], stored};
    allocator->free ^= (uint32_t)needed << group;
    *group_of(allocator, place) = group & -(unsigned)needed;
    return stored;
}

/* Finds the groups of the operands, and frees those that the fragment does not read again. */
ALWAYS_INLINE Allocation read_operands(Allocator *allocator, const Step *step, const Uses *uses) {
    const Place places[] = {step->a, step->b, step->condition};
    Allocation made = {0};
    for (int k = 0; k < USE_RESULT; k++) {
        made.groups[k] = *group_of(allocator, places[k]);
        allocator->free |= (uint32_t)(uses->next[k] >= allocator->end) << made.groups[k] & ~1U;
    }
    for (int k = 0; k < USE_RESULT; k++) {
        allocator->values[made.groups[k]].next = uses->next[k];
        *group_of(allocator, places[k]) =
            made.groups[k] & -(unsigned)(uses->next[k] < allocator->end);
    }
    return made;
}

/* The same, and takes one of the `groups` for the result. */
ALWAYS_INLINE Allocation allocate(Allocator *allocator, unsigned groups, const Step *step,
                                  const Uses *uses) {
    Allocation made = read_operands(allocator, step, uses);
    if (!allocator->free)
        made.spill = evict(allocator, needed_last(allocator, groups));
    made.groups[USE_RESULT] = __builtin_ctz(allocator->free);
    made.store = step->code / FORMS != STEP_EXPECT &&
                 keep_result(allocator, step->to, made.groups[USE_RESULT], uses);
    return made;
}
