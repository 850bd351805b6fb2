/* The variation of plain LGP, as a Representation has it. */
#pragma once

#include "search/representation.h"

Creation vary_randomly;
Crossover vary_by_crossover;
Mutation vary_by_mutation;
