/* A solver's insides, and its kernels for one instruction set. */
#pragma once

#include "fit/solver.h"

typedef double RowBlock[BLOCK_ROWS];
typedef double Matrix[MOST_UNKNOWNS + 1][MOST_UNKNOWNS + 1];

/* A power's logarithm is taken about its mean, and the term's coefficient makes up for that. The
 * two are then nearly independent, whatever the feature's unit. */
typedef struct {
    ItemId item, term;
    double centre;
} Unknown;

typedef struct {
    /* Leaves the value of a term or a sum in `solver->result`, for the block from row `first`. */
    void (*evaluate)(Solver *solver, ItemId id, size_t first, size_t rows);
    /* The weighted sum of squared errors over a block. With `derive`, also the weighted derivative
     * by each unknown in solver->columns, and after them the errors. */
    double (*errors)(Solver *solver, size_t first, size_t rows, bool derive);
    /* Adds inner products to the lower triangle. */
    void (*products)(const RowBlock *columns, uint32_t count, size_t rows, Matrix sums);
    void (*logs)(double *logs, const double *values, size_t rows);
} Derivatives;

extern const Derivatives derivatives_scalar, derivatives_baseline, derivatives_avx2,
    derivatives_avx512;

struct Solver {
    /* By item. A term has its value without the coefficient. A function has its operand, its value
     * and that value's logarithm. */
    _Alignas(CACHE_LINE_PAIR) RowBlock values[MOST_SOLVED_ITEMS];
    RowBlock operands[MOST_SOLVED_ITEMS], logs[MOST_SOLVED_ITEMS];
    RowBlock columns[MOST_UNKNOWNS + 1], result;

    const Derivatives *kernels;
    double work;

    /* What is being solved. */
    const Sample *sample;
    const Expression *expression;
    const SampleColumn *sources[MOST_SOLVED_ITEMS]; /* by item, for features */
    uint8_t places[MOST_SOLVED_ITEMS];              /* by item, for free ones */
    Unknown unknowns[MOST_UNKNOWNS];
    uint32_t count;
    double row_work;

    /* The normal equations, whose last row is that of the errors, and their Cholesky factor. */
    Matrix normal, factor;
};

/* Takes up an expression. False if it passes a limit, or has an operator with no derivative. */
bool solver_bind(Solver *solver, const Sample *sample, const Expression *expression, ItemId id,
                 bool centred);

/* Fills in solver->normal, and returns the loss. */
double solver_linearise(Solver *solver);

/* Factors the normal equations with Marquardt's damping, and a caution that keeps the exponents of
 * faint terms from leaping. */
void solver_factor(Solver *solver, double damping, double caution);

/* Solves the factored equations, in place. */
void solver_substitute(const Solver *solver, double *vector);

/* Adds a step to each unknown. */
void solver_move(const Solver *solver, Expression *expression, const double *steps);

bool is_simple_exponent(double exponent);
