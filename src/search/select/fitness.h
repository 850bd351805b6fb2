/* How programs rank, and how the best are found. */
#pragma once

#include "base/random.h"
#include "pool/slice.h"
#include "settings/settings.h"
#include <string.h>

/* A program's fitness is (loss + floor) * penalty, and lower is better. The floor is the loss
 * below which only size counts. */
typedef struct {
    const double *losses;
    float *penalties; /* NULL for the loss alone */
    double floor;
} Fitness;

/* Orders programs by a number that is never negative, so that its bits sort as it does, and then by
 * slot. */
typedef unsigned __int128 SortKey;
#define WORST_KEY (~(SortKey)0)

static inline SortKey sort_key_by(double value, uint32_t slot) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (SortKey)bits << 64 | slot;
}

static inline SortKey sort_key_of(Fitness fitness, uint32_t slot) {
    double loss = fitness.losses[slot];
    return sort_key_by(fitness.penalties ? (loss + fitness.floor) * fitness.penalties[slot] : loss,
                       slot);
}

static inline uint32_t sort_key_slot(SortKey key) {
    return (uint32_t)key;
}

/* Reorders distinct keys so that the best `wanted` come first, the worst of those last. */
void keep_best(SortKey *keys, uint32_t count, uint32_t wanted);

/* Lists the best of a share of the slots: up to `wanted`, and none worse than `bound`. `list` has
 * room for the whole share. Returns how many there are. */
uint32_t shortlist(Fitness fitness, Range share, SortKey bound, uint32_t wanted, SortKey *list);
