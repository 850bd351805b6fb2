/* Making programs for a readout, and candidates for their next term. */
#pragma once

#include "search/representation.h"
#include "search/terms/tree.h"

Creation terms_randomly;

/* Writes a term to `code`, which has room for LONGEST_TERM instructions: by crossover, or by
 * mutation if `mate` is NULL. Returns its length, or 0 if it found none that fits. Its register is
 * left at 0. */
uint32_t term_by_variation(const Language *language, Random *random, const Terms *parent,
                           const Terms *mate, lineal_instruction *code);

/* Writes the program that has these terms, and returns its length. */
uint32_t terms_join(const Language *language, const Terms *terms, lineal_instruction *child);

/* Whether a term or a whole program is free of poles and overflows in the language's ranges. */
bool terms_are_regular(const Language *language, Program program);

/* Whether two blocks compute the same, whatever their registers. */
bool same_term(Program a, Program b);
