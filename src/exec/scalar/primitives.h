/* The vector primitives for one value at a time, which make a reference of any vector code. */
#pragma once

#include <math.h>
#include <stdint.h>

typedef float Vector;
typedef uint32_t Bits;
#define splat(value) ((float)(value))
#define root sqrtf
#define minimum(a, b) pick(less(a, b), a, b)
#define maximum(a, b) pick(less(b, a), a, b)
#define multiply_add fmaf
#define any_set(bits) ((bits) != 0)
#define less(a, b) ((a) < (b))
#define equal(a, b) ((a) == (b))
#define pick(mask, a, b) ((mask) ? (a) : (b))
#define FOR_ISA(name) name##_scalar
