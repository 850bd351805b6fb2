/* Functions of one double without the operators' guards. They use the operators' kernels, because C
 * libraries differ in the last bits. */
#pragma once

#include "exec/doubles.h"
#include <float.h>
#include <math.h>

static inline double precise_exp(double a) {
    return double_operate(LINEAL_EXP, a, a);
}

static inline double precise_log(double a) {
    return a >= DBL_MIN ? double_operate(LINEAL_LOG, a, a) : log(a);
}

static inline double precise_pow(double a, double b) {
    return b == 1 ? a : a >= DBL_MIN ? double_operate(LINEAL_POW, a, b) : pow(a, b);
}
