/* Elites and tournaments. Elites keep their slots, so ranking only has to find the worst of them.
 */
#pragma once

#include "base/random.h"
#include "pool/slice.h"
#include <string.h>

/* A program's fitness is (loss + floor) * handicap, and lower is better. The floor is the loss
 * below which only size counts. */
typedef struct {
    const double *losses;
    const float *handicaps; /* NULL for the loss alone */
    double floor;
} Fitness;

/* Orders programs by a number that is never negative, so that its bits sort as it does, and then by
 * slot. */
typedef unsigned __int128 Standing;
#define WORST_STANDING (~(Standing)0)

static inline Standing standing_by(double value, uint32_t slot) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (Standing)bits << 64 | slot;
}

static inline Standing standing_of(Fitness fitness, uint32_t slot) {
    double loss = fitness.losses[slot];
    return standing_by(fitness.handicaps ? (loss + fitness.floor) * fitness.handicaps[slot] : loss,
                       slot);
}

static inline uint32_t standing_slot(Standing standing) {
    return (uint32_t)standing;
}

/* Reorders distinct standings so that the best `wanted` come first, the worst of those last. */
void keep_best(Standing *standings, uint32_t count, uint32_t wanted);

/* Lists the best of a share of the slots: up to `wanted`, and none worse than `bound`. `list` has
 * room for the whole share. Returns how many there are. */
uint32_t shortlist(Fitness fitness, Range share, Standing bound, uint32_t wanted, Standing *list);

/* The winner among `size` slots drawn with replacement. */
uint32_t tournament(Fitness fitness, uint32_t population, uint32_t size, Random *random);
