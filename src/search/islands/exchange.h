/* What the files of this folder share. */
#pragma once

#include "search/islands/islands.h"

/* The islands of a rank are from its first to the next rank's. */
static inline uint32_t first_island_of(const lineal_settings *settings, uint32_t rank) {
    return (uint32_t)((uint64_t)settings->islands * rank / MAX(settings->ranks.count, 1));
}

/* Of one island's migrants; and of what ranks_share sends. */
size_t migrant_group_bytes(const Islands *islands);
size_t report_bytes(const Islands *islands);

void digest_own_islands(Islands *islands, const Population *population);
