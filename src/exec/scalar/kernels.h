/* What each operator means. SLEEF's cinz_ functions give the same bits on every instruction set. */
#pragma once

#include "exec/scalar/math.h"
#include <math.h>

#define BINARY(name, result)                                                                       \
    static inline float scalar_##name(float a, float b) {                                          \
        return result;                                                                             \
    }
#define UNARY(name, result) BINARY(name, ((void)b, result))

/* clang-format off */
BINARY(add,     a + b)
BINARY(sub,     a - b)
BINARY(mul,     a * b)
BINARY(div,     b == 0 ? 1 : a / b)
BINARY(aq,      a / sqrtf(1 + b * b))
BINARY(min,     a < b ? a : b)
BINARY(max,     a > b ? a : b)
BINARY(pow,     a == 0 && b < 0 ? 1 : one_pow_u10(fabsf(a), b))
BINARY(less,    a < b)
BINARY(greater, a > b)
BINARY(and,     a != 0 && b != 0)
BINARY(or,      a != 0 || b != 0)
BINARY(xor,     (a != 0) != (b != 0))
BINARY(nand,    a == 0 || b == 0)
BINARY(nor,     a == 0 && b == 0)
UNARY(not,      a == 0)
UNARY(abs,      fabsf(a))
UNARY(neg,      -a)
UNARY(square,   a * a)
UNARY(sqrt,     sqrtf(fabsf(a)))
UNARY(exp,      one_exp_u10(a))
UNARY(log,      a == 0 ? 0 : one_log_u35(fabsf(a)))
UNARY(sin,      one_sin_u35(a))
UNARY(cos,      one_cos_u35(a))
UNARY(tanh,     one_tanh_u35(a))
UNARY(asin,     one_asin_u35(a > 1 ? 1 : a < -1 ? -1 : a))
UNARY(copy,     a)
/* clang-format on */
