/* When a search for a law has nothing left to find. */
#pragma once

#include "search/problem/problem.h"

/* Fills in the problem's neighbours. */
void find_neighbours(Problem *problem);

/* The Representation's `has_converged`. */
bool terms_have_converged(const Search *search, const Front *front, int64_t generation);
