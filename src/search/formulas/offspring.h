/* Offspring that come from fitting whole formulas. */
#pragma once

#include "search/problem/problem.h"

/* Such a generation has no other offspring, so what the front gains in it is the walks' doing. */
bool is_walk_generation(const Search *search, int64_t generation);

/* The Representation's `credit`. The gains of terms come first, and then those of walks. */
void credit_offspring(const Search *search, Front *front, int64_t generation);

/* Of the front's offspring, in a generation of walks. */
double share_that_walks(const Search *search, const Front *front, int64_t generation);

/* A Variation by a walk, for that share. */
Variation terms_by_walk;

/* A Variation that moves some of the parent's constants by a step of the fitter. */
Variation terms_by_refinement;

/* A Variation that adds a step at the best threshold of one feature. */
Variation terms_by_step;

/* Reads and fits the formulas of --guess, and keeps their programs in the problem. */
lineal_status terms_read_guesses(const Search *search, lineal_error *error);
