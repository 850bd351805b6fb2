/* Operators on columns in double precision, for fitting and for predictions. Every instruction set
 * gives the same bits. */
#pragma once

#include "exec/backend.h"

/* Rows come in multiples of this, and columns are aligned to so many values. */
enum { DOUBLE_GRAIN = 8 };

/* A table's column is read from the first row of a run. A block holds only the rows of that run,
 * and a constant is one grain of equal values. */
typedef enum { DOUBLE_CONSTANT, DOUBLE_BLOCK, DOUBLE_COLUMN } DoubleKind;

typedef struct {
    double *values;
    DoubleKind kind;
} DoubleOperand;

/* A condition gives its third operand where it holds, and otherwise its fourth. */
typedef struct {
    uint32_t op;
    DoubleOperand to, operands[4]; /* the second is the first again, if there is only one */
} DoubleStep;

typedef struct {
    void (*run)(const DoubleStep *steps, size_t count, size_t first, size_t rows,
                const Extensions *own);
    /* Adds the inner product of `a` with each of the columns to `sums`. Row r adds to lane r % 8.
     */
    void (*dots)(const double *a, const double *const *columns, size_t count, size_t rows,
                 double *sums);
    double (*operate)(unsigned op, double a, double b);
} Doubles;

extern const Doubles doubles_baseline, doubles_avx2, doubles_avx512;

/* For the back end and instruction set of `resolved`, or with NULL the fastest. */
const Doubles *doubles_for(const lineal_settings *resolved);

/* The value of one built-in operator; 1 or 0 for a condition. */
double double_operate(unsigned op, double a, double b);

/* Runs a step of the caller's own operator, which has only float32. */
void double_call_own(const Extensions *own, unsigned op, double *to, const double *a, size_t a_step,
                     const double *b, size_t b_step, size_t rows);
