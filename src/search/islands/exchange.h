/* What the files of this folder share. */
#pragma once

#include "base/hash.h"
#include "search/islands/islands.h"

typedef struct Exchange {
    char *migrants;            /* a group for each island here to take, and the last island's own */
    char *outgoing, *gathered; /* a rank's part of an exchange, and those of all ranks */
    uint64_t migration_nanoseconds, meeting_nanoseconds;
    XXH128_hash_t digests[]; /* of the islands of all ranks */
} Exchange;

/* The islands of a rank are from its first to the next rank's. */
static inline uint32_t first_island_of(const lineal_settings *settings, uint32_t rank) {
    return (uint32_t)((uint64_t)settings->islands * rank / MAX(settings->ranks.count, 1));
}

/* Of one island's migrants; and of what ranks_share sends. */
size_t migrant_group_bytes(const Islands *islands);
size_t report_bytes(const Islands *islands);

void digest_own_islands(Islands *islands, const Population *population);

static inline void ranks_gather(const Islands *islands, const void *own, size_t bytes, void *all) {
    islands->settings->ranks.gather(own, bytes, all, islands->settings->ranks.context);
}
