/* Changes to a formula that a fit can take further. */
#pragma once

#include "search/laws/walk.h"

typedef struct {
    /* Changes a simplified formula, and leaves it unsimplified. False if it found no change. */
    bool (*change)(Walk *walk, Expression *formula);
    uint32_t odds;
    uint32_t draws; /* of which the most promising is fitted */
    bool holds_exponents;
} Proposal;

const Proposal *draw_proposal(Random *random);

/* Gives a term the feature exponents and the coefficient that bring it nearest to these values. */
bool match_term(Walk *walk, Expression *formula, ItemId term, const double *wanted);

/* Multiplies out a bracket of one of a sum's terms. False if it has none. */
bool expand_term(Expression *formula, ItemId sum, ItemId holder);
