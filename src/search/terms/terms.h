/* The state of a search over sums of terms, and its functions that have files of their own. */
#pragma once

#include "fit/fitter.h"
#include "search/terms/formulas.h"
#include "search/terms/problem.h"
#include "search/terms/variation.h"
#include "search/tunables.h"

/* A model's readout is fitted to this many rows at most. */
enum { MOST_FITTED_ROWS = 65536 };

enum { MOST_GUESSES = 32 };

typedef struct {
    Problem problem;
    Region region;
    Fitter *fitters;                               /* by worker */
    Columns *validation_columns, *fitting_columns; /* likewise */
    FormulaTools *tools;                           /* likewise */
    Program guesses[MOST_GUESSES];
    uint32_t guess_count;
} TermSearch;

/* A Variation that screens so many rounds of SCREEN_WIDTH candidates. */
uint32_t terms_by_brood(const Search *search, const Worker *worker, Mating *mating, uint32_t rounds,
                        lineal_instruction *child);

/* The Representation's `list` and `sketch`. */
lineal_status terms_list(const Search *search, const Front *front, lineal_model **model,
                         lineal_error *error);
lineal_status terms_sketch(const Search *search, const FrontEntry *entry, lineal_model **model,
                           lineal_error *error);
