/* Columns whose numbers may only number the rows. */
#pragma once

#include "data/builder.h"

/* Sets *left_out for such an input unless it is `alone`, or may be a time step, and notes what
 * became of it. False without memory. */
bool numbering_judge(const Builder *builder, size_t input, bool alone, bool *left_out, FILE *notes);
