/* The spread of many floats, quickly. */
#pragma once

#include <stdint.h>

/* The median absolute deviation of one value or more, none of them NaN; 0 if it is not finite.
 * `spare` has room for twice as many. */
float median_deviation(const float *values, uint32_t count, float *spare);
