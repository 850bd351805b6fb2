/* Making programs for a readout, and candidates for their next term. */
#pragma once

#include "search/problem/problem.h"

Creation terms_randomly;

/* Writes a term to `code`, which has room for LONGEST_TERM instructions: by crossover, or by
 * mutation if `mate` is NULL. Returns its length, or 0 if it found none that fits. Its register is
 * left at 0. */
uint32_t term_by_variation(const Language *language, Random *random, const Terms *parent,
                           const Terms *mate, lineal_instruction *code);

/* A Variation that screens so many rounds of SCREEN_WIDTH such candidates (screening.c). */
uint32_t terms_by_screening(const Search *search, const Worker *worker, Mating *mating,
                            uint32_t rounds, lineal_instruction *child);
