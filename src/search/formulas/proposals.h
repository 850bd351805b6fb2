/* Changes to a formula that a fit can take further. */
#pragma once

#include "search/formulas/pieces.h"

typedef struct {
    /* Takes a simplified formula, whose residuals the walk holds. 0 if it found no change. */
    NodeId (*change)(Walk *walk, NodeId formula);
    uint32_t odds;
    uint32_t draws; /* of which the most promising is fitted */
    bool holds_exponents;
} Proposal;

const Proposal *draw_proposal(Random *random);

enum { NO_SET = 1 << MOST_WALK_FEATURES };

/* The set of the walk's features, a bit each, whose product best gives the term the signs that are
 * wanted; NO_SET unless it does so on three rows in four. */
uint32_t find_odd_features(const Walk *walk, NodeId term, const double *wanted);

/* A term times the powers of features and the coefficient that bring it nearest to these values; 0
 * if there are none. */
NodeId match_term(Walk *walk, NodeId term, const double *wanted);
