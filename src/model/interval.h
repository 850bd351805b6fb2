/* Interval arithmetic: bounds on what a program computes, from bounds on its features. The ends are
 * rounded as the program's own values are, so an overflow or an exact 0 in float32 shows. */
#pragma once

#include "data/table.h"
#include "program/instruction.h"

typedef struct {
    float least, most;
} Interval;

#define EVERY_NUMBER ((Interval){-INFINITY, INFINITY})

static inline Interval interval_join(Interval a, Interval b) {
    return (Interval){fminf(a.least, b.least), fmaxf(a.most, b.most)};
}

/* Of a column's training values, less its offset. An end that a model does not give is infinite. */
Interval interval_of_column(const ColumnInfo *info);

Interval interval_of_operand(const lineal_instruction *instruction, int which,
                             const Interval *features, const Interval *registers);

/* EVERY_NUMBER where it can say no more, as for a divisor that may be 0. */
Interval interval_apply(unsigned op, Interval a, Interval b);

/* What is known of each instruction's result apart from its operands' bounds. */
typedef struct {
    Interval *results; /* by instruction */
    bool recording;    /* they are widened to hold this run's; otherwise they narrow its sums */
} Observations;

/* Runs canonical code on intervals, from `registers` as they are. Returns whether it is regular
 * there: no instruction can overflow, or need the guard of a division, logarithm, power or arcsine.
 * `observed` may be NULL. */
bool interval_run(Program program, const Interval *features, Interval *registers,
                  const Observations *observed);
