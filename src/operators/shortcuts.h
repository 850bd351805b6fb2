/* Kernels that give an operator's bits with less work, where its last operand is known to be within
 * limits. An operator needs none. */
#pragma once

#include <float.h>
#include <math.h>

/* X(kernel, operator, least, most), with the cheapest of an operator first. NaN is within any. */
#define RANGE_SHORTCUTS(X)                                                                         \
    X(sin_small, LINEAL_SIN, -1.57F, 1.57F)                                                        \
    X(sin_moderate, LINEAL_SIN, -1e6F, 1e6F)                                                       \
    X(cos_small, LINEAL_COS, -3.14F, 3.14F)                                                        \
    X(cos_moderate, LINEAL_COS, -1e6F, 1e6F)                                                       \
    X(exp_moderate, LINEAL_EXP, -87, 89)                                                           \
    X(log_positive, LINEAL_LOG, FLT_MIN, FLT_MAX)                                                  \
    X(tanh_positive, LINEAL_TANH, FLT_MIN, 10)                                                     \
    X(quotient, LINEAL_DIV, FLT_MIN, INFINITY)

/* X(kernel, exponent). These powers are plain arithmetic, even where the exponent varies by row. */
#define SIMPLE_POWERS(X) X(square, 2) X(cube, 3) X(sqrt, 0.5) X(inverse, -1)

#define SHORTCUTS(X) RANGE_SHORTCUTS(X) SIMPLE_POWERS(X)
