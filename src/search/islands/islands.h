/* The islands of a run: their fronts, migration round a ring, and what ranks exchange. */
#pragma once

#include "eval/engine.h"
#include "search/population.h"
#include "search/select/front.h"

typedef struct {
    const lineal_settings *settings;
    uint32_t first, count, size; /* those of this rank, and the programs on each */
    uint32_t longest;
    Front *fronts;
    Front front;               /* over the islands of all ranks */
    struct Exchange *exchange; /* private to this folder */
} Islands;

/* Test region->failed afterwards. */
void islands_open(Islands *islands, const lineal_settings *resolved, uint32_t longest,
                  Region *region);

/* Brings the whole front into line with those of the islands here. */
void islands_merge_fronts(Islands *islands);

/* 32 hex digits. With ranks, it is as of the last ranks_share. */
void islands_digest(Islands *islands, const Population *population, char text[33]);

/* Adds the time spent on migration, which the profiler knows as other work or not at all. */
lineal_work islands_account(const Islands *islands, lineal_work work);

static inline bool migration_due(const Islands *islands, int64_t generation) {
    const lineal_settings *settings = islands->settings;
    return settings->islands > 1 && settings->migrants && generation > 0 &&
           generation % settings->migration == 0;
}

/* Sends each island's migrants to the next one. Only the thread that called the run may do so.
 * It leaves off if the engine must stop, which with ranks it never must. */
void islands_migrate(Islands *islands, const Population *parents, const Engine *engine);
Program islands_migrant(const Islands *islands, uint32_t island, uint32_t number);

/* ---- With ranks. All of them must make the same calls. ---- */

static inline bool has_ranks(const Islands *islands) {
    return islands->settings->ranks.count > 1;
}

typedef struct {
    double seconds, stop; /* of a chunk of generations; and 1 for an interrupt */
} ChunkEnd;

/* The greatest of each. Waiting for slower ranks counts as migration. */
ChunkEnd ranks_agree(Islands *islands, ChunkEnd own);

/* Gives every rank the fronts and digests of all, and returns the sum of their work. */
lineal_work ranks_share(Islands *islands, const Population *population, lineal_work own);

/* Replaces *bytes, which may be NULL after a failure, by those of all ranks in turn; by NULL if any
 * rank failed. */
void ranks_join(const Islands *islands, char **bytes, size_t *size);
