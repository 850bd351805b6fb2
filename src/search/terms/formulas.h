/* Programs of terms as whole formulas, in the user's units less the columns' offsets. */
#pragma once

#include "search/laws/walk.h"
#include "search/representation.h"

/* A formula is fitted to this many rows at most. */
enum { MOST_SAMPLE_ROWS = 4096 };

/* One worker's means. */
typedef struct {
    Solver *solver;
    double *storage; /* for a Sample */
    Archive *archive;
    Interval *intervals; /* for a Domain */
} FormulaTools;

/* Test region->failed afterwards. */
FormulaTools formula_tools_open(const Search *search, Region *region, int node);

/* ---- conversion.c ---- */

/* A sum that nothing holds yet. */
ItemId sum_of_block(const Search *search, Expression *formula, Program block);

/* The sum of a program's terms by these weights, and the intercept after them. With NULL they are
 * all 1. */
void formula_of_terms(const Search *search, Program program, const double *weights,
                      Expression *formula);

/* Writes the program whose readout can be this formula. Returns its length, or 0 if it passes one
 * of the search's limits, or with `strict` needs an operator that is not allowed. */
uint32_t terms_of_formula(const Search *search, const Expression *formula, bool strict,
                          lineal_instruction *program);

/* ---- sampling.c ---- */

/* Adds the formula's features to sample->columns. False if there are more than `most` in all. */
bool sample_features_of(Sample *sample, const Expression *formula, ItemId id, uint32_t most);

/* Fills the sample's columns from a stretch of the problem's rows. */
void sample_rows(const Search *search, const FormulaTools *tools, size_t first, size_t count,
                 Sample *sample);

/* What a simple value may cost a formula with this loss on `rows`. */
Snapping snapping_for(const Search *search, double loss, size_t rows);

/* ---- formulas.c ---- */

/* What a loss of the engine's leaves of the target's variance. */
double unexplained_share(const Search *search, double loss);

/* The solver_work that an offspring of the front gets for a walk in this generation, if any. */
double walk_budget(const Search *search, const Mating *mating);

/* A Variation by such a walk. */
uint32_t terms_by_walk(const Search *search, const Worker *worker, Mating *mating, double work,
                       lineal_instruction *child);

/* ---- guesses.c ---- */

/* Reads and fits the formulas of --guess, and keeps their programs in the search's state. */
lineal_status terms_read_guesses(const Search *search, lineal_error *error);

/* ---- polish.c ---- */

/* Fits, snaps and arranges a short formula on the search's and the validation rows, after the
 * worker's fitter has fitted its program. Returns the factor by which simple values raised its
 * loss, or infinity if it is not one for this. */
double formula_polish(const Search *search, uint32_t worker, Expression *formula);
