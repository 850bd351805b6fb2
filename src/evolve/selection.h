/* Elites and tournaments. Elites keep their slots, so ranking only has to find the worst of them.
 */
#pragma once

#include "base/random.h"
#include "pool/slice.h"
#include <string.h>

/* Orders programs by loss, then by slot. Losses are never negative, so their bits sort as they do.
 */
typedef unsigned __int128 Standing;

#define WORST_STANDING (~(Standing)0)

static inline Standing standing_of(const double *losses, uint32_t slot) {
    uint64_t bits;
    memcpy(&bits, &losses[slot], sizeof bits);
    return (Standing)bits << 64 | slot;
}

static inline uint32_t standing_slot(Standing standing) {
    return (uint32_t)standing;
}

/* Reorders distinct standings so that the best `wanted` come first, the worst of those last. */
void keep_best(Standing *standings, uint32_t count, uint32_t wanted);

/* Lists the best of a share of the slots: up to `wanted`, and none worse than `bound`. `list` has
 * room for the whole share. Returns how many there are. */
uint32_t shortlist(const double *losses, Range share, Standing bound, uint32_t wanted,
                   Standing *list);

/* The winner among `size` slots drawn with replacement. */
uint32_t tournament(const double *losses, uint32_t population, uint32_t size, Random *random);
