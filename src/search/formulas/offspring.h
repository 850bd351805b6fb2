/* Offspring that come from fitting whole formulas. */
#pragma once

#include "search/problem/problem.h"

/* The fitter's work that an offspring of the front gets for a walk in this generation, if any. */
double walk_budget(const Search *search, const Mating *mating);

/* A Variation by such a walk. */
uint32_t terms_by_walk(const Search *search, const Worker *worker, Mating *mating, double work,
                       lineal_instruction *child);

/* A Variation that moves some of the parent's constants by a step of the fitter. */
Variation terms_by_refinement;

/* Reads and fits the formulas of --guess, and keeps their programs in the problem. */
lineal_status terms_read_guesses(const Search *search, lineal_error *error);
