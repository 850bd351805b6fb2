/* The cost model behind --cache auto. After each generation it chooses what the arenas do in the
 * next: share values, store traces, or nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool sharing;
    uint32_t points; /* of stored traces; 0 while sharing */
} CacheUse;

/* What one generation did. Counts of instructions are for one row. */
typedef struct {
    CacheUse use;
    bool can_share, native;
    double rows, registers, population;
    double length, effective_length; /* of a mean program */
    double executed, shared, speculated;
    double compile_seconds, run_seconds;
    double copy_seconds; /* to move one value to or from the arena, as last measured */
    double snapshots;    /* that fit all arenas */
} Observation;

/* The cost k of copying a register, in instructions. */
double copy_cost(const Observation *observation);

/* `shared_share` is the model's memory: the share of instructions that it expects sharing to save.
 * It starts at CACHE_MODEL_START. */
CacheUse cache_model_choose(double *shared_share, const Observation *observation);

#define CACHE_MODEL_START 0.4
