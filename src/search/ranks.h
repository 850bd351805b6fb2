/* A run whose islands are spread over ranks. They evolve apart for a chunk of generations, and then
 * meet to agree on what comes next. */
#pragma once

#include "search/run.h"

/* The islands of a rank: from this one's first to the next one's. */
static inline uint32_t first_island_of(const lineal_settings *settings, uint32_t rank) {
    return (uint32_t)((uint64_t)settings->islands * rank / MAX(settings->ranks.count, 1));
}

/* The most that a rank gives to one exchange, a checkpoint aside. */
size_t ranks_exchange_bytes(const lineal_run *run);

/* As lineal_run_advance. */
lineal_status ranks_advance(lineal_run *run, uint64_t generations, double seconds);

/* Gives every rank the fronts, digests and work of all. */
void ranks_share(lineal_run *run);

/* Replaces *bytes, which may be NULL after a failure, by those of all ranks in turn; by NULL if any
 * rank failed. */
void ranks_join(const lineal_run *run, char **bytes, size_t *size);
