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
