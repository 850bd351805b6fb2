/* One generation of the islands of this rank, which lie one after another. */
#pragma once

#include "search/language.h"
#include "search/select/fitness.h"

typedef struct {
    int64_t generation; /* -1 before the first */
    uint32_t count, longest;
    lineal_instruction *code; /* `longest` apart */
    uint32_t *lengths, *sizes;
    Fitness fitness;
} Population;

static inline lineal_instruction *code_at(const Population *population, uint32_t slot) {
    return population->code + (size_t)slot * population->longest;
}

static inline Program program_at(const Population *population, uint32_t slot) {
    return (Program){code_at(population, slot), population->lengths[slot]};
}

/* Of the slots from `base`. */
static inline Fitness fitness_from(const Population *population, uint32_t base) {
    const Fitness *all = &population->fitness;
    return (Fitness){all->losses + base, all->penalties ? all->penalties + base : NULL, all->floor};
}

/* The streams of one generation's slots on an island branch from this. */
static inline Random generation_stream(int64_t seed, uint32_t island, int64_t generation) {
    return random_branch(random_branch((Random){(uint64_t)seed}, island), (uint64_t)generation);
}
