/* The readout's operations, one value at a time. */
#include "backend/scalar/scalar.h"

#include "backend/scalar/math.h"

typedef float Vector;
#define splat(value) ((float)(value))
#define less(a, b) ((a) < (b))
#define equal(a, b) ((a) == (b))
#define pick(mask, a, b) ((mask) ? (a) : (b))
#define MATH(name, accuracy) one_##name##_##accuracy

#include "backend/readout/kernels.h"

const Algebra *scalar_algebra(void) {
    return &algebra;
}
