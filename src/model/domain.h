/* Where a program can be trusted: whether it has a pole, an overflow or a guarded point within the
 * ranges of a table's columns, and how far its output can go there. */
#pragma once

#include "model/interval.h"

typedef struct {
    Program program;
    const lineal_table *table;
    Interval *scratch; /* one for each feature and each instruction */
} Domain;

/* Whether it can be proved regular in the ranges, with its first register within `limits`. */
bool domain_is_within(const Domain *domain, Interval limits);

/* Whether it is regular once each sum is taken to keep the range that it has on `count` rows.
 * That admits a law such as 1/(a - b), where the ranges of a and b overlap but every row keeps a
 * above b. `rows` is NULL for the first ones. */
bool domain_holds_near_rows(const Domain *domain, const size_t *rows, size_t count);

/* The sum, over its sines and cosines, of the logarithm of 1 more than the turns that each makes.
 * One that makes many can be tuned to pass through almost any rows. */
double domain_waves(const Domain *domain);
