/* A fixed piece of work, for probing the machine and for giving workers something to do. */
#pragma once

#include <stdint.h>

/* Arithmetic in which each round waits for the last, so that a busy neighbour hardly slows it. */
static inline void compute_chain(uint64_t rounds) {
    volatile uint64_t seed = rounds;
    uint64_t value = seed;
    for (uint64_t round = 0; round < rounds; round++)
        value = value * value + 1;
    seed = value;
}
