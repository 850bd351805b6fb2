/* Making programs for a readout, a term at a time. Every change is to effective code, and leaves
 * the other terms as they are. */
#pragma once

#include "search/representation.h"
#include "search/terms/tree.h"

/* The block of each term; of length 0 where a program lacks it. */
typedef struct {
    Program blocks[MOST_TERMS];
    uint32_t present[MOST_TERMS], count; /* the terms that it has */
    uint32_t length;                     /* of them all */
} Terms;

void terms_split(Terms *terms, const Language *language, Program program);

/* Instructions that compute something, and two for each term's weight and sum. */
uint32_t terms_size(const Language *language, Program program);

Creation terms_randomly;
Crossover terms_by_crossover;
Mutation terms_by_mutation;
