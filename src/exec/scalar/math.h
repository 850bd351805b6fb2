/* SLEEF's cinz_ functions of one value. They go through the baseline's vectors, because SLEEF's
 * plain C versions round differently at a few points, such as cos(2e-7). */
#pragma once

#ifdef __x86_64__
#include <emmintrin.h>
#include <sleef.h>
#define FOUR_TIMES _mm_set1_ps
#define OF_FOUR(name, accuracy) Sleef_cinz_##name##f4_##accuracy##sse2
#else
#include <arm_neon.h>
#include <sleef.h>
#define FOUR_TIMES vdupq_n_f32
#define OF_FOUR(name, accuracy) Sleef_cinz_##name##f4_##accuracy##advsimdnofma
#endif

#define SCALAR_FUNCTION(name, accuracy)                                                            \
    static inline float one_##name##_##accuracy(float a) {                                         \
        return OF_FOUR(name, accuracy)(FOUR_TIMES(a))[0];                                          \
    }

SCALAR_FUNCTION(exp, u10)
SCALAR_FUNCTION(log, u35)
SCALAR_FUNCTION(sin, u35)
SCALAR_FUNCTION(cos, u35)
SCALAR_FUNCTION(tanh, u35)

static inline float one_pow_u10(float a, float b) {
    return OF_FOUR(pow, u10)(FOUR_TIMES(a), FOUR_TIMES(b))[0];
}
