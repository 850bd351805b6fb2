/* Offspring that come from fitting whole formulas. */
#pragma once

#include "search/problem/problem.h"

/* The Representation's `credit`, which also settles whether the next generation is one of walks.
 * That has no other offspring, so what the front gains in it is the walks' doing. */
void credit_offspring(const Search *search, Front *front, int64_t generation);

/* A Variation by a walk, for as many slots as the front's payoff says. */
Variation terms_by_walk;

/* A Variation that moves some of the parent's constants by a step of the fitter. */
Variation terms_by_refinement;

/* A Variation that adds a step at the best threshold of one feature. */
Variation terms_by_step;

/* Reads and fits the formulas of --guess, and keeps their programs in the problem, with the one
 * that --units suggests. */
lineal_status terms_read_guesses(const Search *search, lineal_error *error);
