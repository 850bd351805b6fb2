/* Synthetic loads on a real arena: the two models of object lifetimes used to benchmark collectors.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { AGES = 13, CHAIN_LENGTHS = 12 };

typedef struct {
    double survival[AGES];        /* the share of objects that live this many generations or more */
    double chains[CHAIN_LENGTHS]; /* the share of lists of length 1, 2, ... */
    double mean_lifetime;         /* in steps */
    double peak;                  /* the most snapshots in the arena, over the objects alive */
    double nanoseconds;           /* for each step, the arena's bookkeeping included */
} Churn;

/* Keeps `objects` alive. Each step frees the head of a random list, and adds an object: as a new
 * list with probability `new_list`, and otherwise at the tail of a random one. With `new_list` 1
 * that is the uniform-victim model. Returns false without memory. */
bool churn_simulate(Churn *churn, size_t objects, double new_list, size_t steps_per_generation);
