/* The steps of a generation, and what they share. */
#pragma once

#include "search/run.h"

/* The part of a worker's share that lies on one island. */
typedef struct {
    uint32_t island, base; /* among those here; and its first slot */
    Range slots;           /* from `base` */
} Piece;

/* Takes the next piece off the front of `share`. False once that is empty. */
static inline bool next_piece(const lineal_run *run, Range *share, Piece *piece) {
    if (share->begin == share->end)
        return false;
    const uint32_t island = share->begin / run->island_size, base = island * run->island_size;
    *piece = (Piece){island, base, {share->begin - base, MIN(share->end - base, run->island_size)}};
    share->begin = base + piece->slots.end;
    return true;
}

/* The streams of one generation's slots on an island branch from this. */
static inline Random generation_stream(const lineal_run *run, uint32_t island, int64_t generation) {
    Random own =
        random_branch((Random){(uint64_t)run->engine.settings.seed}, run->first_island + island);
    return random_branch(own, (uint64_t)generation);
}

static inline Program program_in(const Cohort *cohort, uint32_t slot) {
    return (Program){cohort->entries[slot].code, cohort->entries[slot].length};
}

/* Of an island's slots, counted from `base`. */
static inline Fitness fitness_in(const lineal_run *run, const Cohort *cohort, int64_t generation,
                                 uint32_t base) {
    return (Fitness){cohort->losses + base,
                     has_readout(run) ? run->handicaps[generation % 2] + base : NULL,
                     run->loss_floor};
}

/* Writes the offspring that are bred by refinement. It runs programs, so it counts as interpret. */
void refine_phase(const lineal_run *run, const Worker *worker, Range share);
void copy_phase(lineal_run *run, const Worker *worker, Range share);
void select_phase(lineal_run *run, const Worker *worker, Range share);

/* One worker, after select: finds each island's elites, and updates the fronts. */
void merge_findings(lineal_run *run);

/* Offers the fronts the best of an abandoned generation 0. */
void salvage_first_generation(lineal_run *run);

/* Whether the generation that is being bred takes in migrants. */
static inline bool migration_due(const lineal_run *run) {
    const lineal_settings *settings = &run->engine.settings;
    return settings->islands > 1 && settings->migrants && !run->restoring &&
           run->progress.generation >= 0 &&
           (run->progress.generation + 1) % settings->migration == 0;
}

/* Bytes of one island's migrants. */
size_t parcel_bytes(const lineal_run *run);

/* The calling thread, before copy: sends each island's migrants to the next one round the ring. */
void migrate(lineal_run *run);
Program immigrant(const lineal_run *run, uint32_t island, uint32_t number);
