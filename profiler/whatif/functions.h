/* Choosing the functions to study, from where the first samples fell. */
#pragma once

#include "process.h"
#include "symbols.h"

typedef struct {
    int count;
    char names[WHATIF_MOST_FUNCTIONS][NAME_SIZE];
    int places[WHATIF_MOST_FUNCTIONS];     /* as the sampler counts them */
    double seconds[WHATIF_MOST_FUNCTIONS]; /* of the samples so far */
    bool unnamed;                          /* any that has a tenth of the busiest's time */
} Functions;

/* Also tells the sampler their ranges. With `in_progress`, it passes over the samples before the
 * first progress point. `seconds` is the wall-clock time of the others. */
bool functions_choose(Functions *functions, Process *process, bool in_progress, double seconds);
