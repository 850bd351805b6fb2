/* Random streams (SplitMix64) that are named, not shared, so no draw depends on a thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* The stream called `name` below `parent`: seed, then island, then generation, then slot. */
static inline Random random_branch(Random parent, uint64_t name) {
    Random named = {random_bits(&parent) ^ name};
    return (Random){random_bits(&named)};
}

/* Uniform in [0, bound). */
static inline uint32_t random_below(Random *random, uint32_t bound) {
    return (uint32_t)(((unsigned __int128)random_bits(random) * bound) >> 64);
}

/* Uniform in [low, high]. */
static inline uint32_t random_between(Random *random, uint32_t low, uint32_t high) {
    return low + random_below(random, high - low + 1);
}

static inline bool chance(Random *random, uint32_t percent) {
    return random_below(random, 100) < percent;
}

/* Uniform in [0, 1). */
static inline double random_unit(Random *random) {
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}
