/* Making programs for a readout, a term at a time. Every change is to effective code, and leaves
 * the other terms as they are. */
#pragma once

#include "fit/fit.h"
#include "search/tree.h"

/* The block of each term; of length 0 where a program lacks it. */
typedef struct {
    Program blocks[MOST_TERMS];
    uint32_t present[MOST_TERMS], count; /* the terms that it has */
    uint32_t length;                     /* of them all */
} Terms;

void terms_split(Terms *terms, const Language *language, Program program);

/* Instructions that compute something, and two for each term's weight and sum. */
uint32_t terms_size(const Language *language, Program program);

/* As those of variation.h. */
uint32_t terms_randomly(const Language *language, Random *random, lineal_instruction *child);
uint32_t terms_by_crossover(const Language *language, Random *random, Program parent, Program mate,
                            lineal_instruction *child);
uint32_t terms_by_mutation(const Language *language, Random *random, Program parent,
                           lineal_instruction *child);
