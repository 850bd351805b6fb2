/* What each operator means. SLEEF's cinz_ functions give the same bits on every instruction set. */
#pragma once

#include <math.h>
#include <sleef.h>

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
BINARY(pow,     a == 0 && b < 0 ? 1 : Sleef_cinz_powf1_u10purec(fabsf(a), b))
BINARY(less,    a < b)
BINARY(greater, a > b)
UNARY(abs,      fabsf(a))
UNARY(neg,      -a)
UNARY(square,   a * a)
UNARY(sqrt,     sqrtf(fabsf(a)))
UNARY(exp,      Sleef_cinz_expf1_u10purec(a))
UNARY(log,      a == 0 ? 0 : Sleef_cinz_logf1_u35purec(fabsf(a)))
UNARY(sin,      Sleef_cinz_sinf1_u35purec(a))
UNARY(cos,      Sleef_cinz_cosf1_u35purec(a))
UNARY(tanh,     Sleef_cinz_tanhf1_u35purec(a))
UNARY(copy,     a)
/* clang-format on */
