/* The functions that losses need, with the bits of the operators. */
#pragma once

#include "base/common.h"
#include "exec/scalar/scalar.h"

static inline float kernel_exp(float a, float b) {
    return scalar_operate(NULL, LINEAL_EXP, a, b);
}

static inline float kernel_log(float a, float b) {
    return scalar_operate(NULL, LINEAL_LOG, a, b);
}
