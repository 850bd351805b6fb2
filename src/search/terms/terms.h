/* The state of a search over sums of terms, and its functions that have files of their own. */
#pragma once

#include "fit/fitter.h"
#include "search/terms/problem.h"
#include "search/terms/variation.h"
#include "search/tunables.h"

/* A model's readout is fitted to this many rows at most. */
enum { MOST_FITTED_ROWS = 65536 };

typedef struct {
    Problem problem;
    Region region;
    Fitter *fitters;                               /* by worker */
    Columns *validation_columns, *fitting_columns; /* likewise */
} TermSearch;

/* A Variation that screens so many rounds of SCREEN_WIDTH candidates. */
uint32_t terms_by_brood(const Search *search, const Worker *worker, Mating *mating, uint32_t rounds,
                        lineal_instruction *child);

size_t terms_choose(const Search *search, const Front *front, lineal_candidate *candidates);
lineal_status terms_model(const Search *search, Program program, lineal_model **model,
                          lineal_error *error);
