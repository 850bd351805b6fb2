/* Bringing a term near to given values in one linear step, as a start for a fit. */
#pragma once

#include "search/formulas/pieces.h"

enum { NO_SET = 1 << MOST_WALK_FEATURES };

/* The set of the walk's features, a bit each, whose product best gives the term the signs that are
 * wanted; NO_SET unless it does so on three rows in four. */
uint32_t find_odd_features(const Walk *walk, NodeId term, const double *wanted);

/* A term times the powers of features and the coefficient that bring it nearest to these values; 0
 * if there are none. */
NodeId match_term(Walk *walk, NodeId term, const double *wanted);

/* Likewise with a coefficient alone. */
NodeId match_coefficient(Walk *walk, NodeId term, const double *wanted);
