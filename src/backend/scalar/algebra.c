/* The readout's operations, one value at a time. */
#include "backend/scalar/scalar.h"

#include <sleef.h>

typedef float Vector;
#define splat(value) ((float)(value))
#define less(a, b) ((a) < (b))
#define equal(a, b) ((a) == (b))
#define pick(mask, a, b) ((mask) ? (a) : (b))
#define MATH(name, accuracy) Sleef_cinz_##name##f1_##accuracy##purec

#include "backend/readout/kernels.h"

const Algebra *scalar_algebra(void) {
    return &algebra;
}
