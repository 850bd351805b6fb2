/* The variation of plain LGP, as a Representation has it. */
#pragma once

#include "search/representation.h"

Creation vary_randomly;
uint32_t vary_by_crossover(const Language *language, Random *random, Program parent, Program mate,
                           lineal_instruction *child);
uint32_t vary_by_mutation(const Language *language, Random *random, Program parent,
                          lineal_instruction *child);
