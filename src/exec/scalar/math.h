/* SLEEF's cinz_ functions of one value. They go through the baseline's vectors, because SLEEF's
 * plain C versions round differently at a few points, such as cos(2e-7). */
#pragma once

#ifdef __x86_64__
#include <emmintrin.h>
#include <sleef.h>
#define TWO_TIMES _mm_set1_pd
#define OF_TWO(name, accuracy) Sleef_cinz_##name##d2_##accuracy##sse2
#else
#include <arm_neon.h>
#include <sleef.h>
#define TWO_TIMES vdupq_n_f64
#define OF_TWO(name, accuracy) Sleef_cinz_##name##d2_##accuracy##advsimdnofma
#endif

/* In double precision, for fitting constants. */
static inline double precise_exp(double a) {
    return OF_TWO(exp, u10)(TWO_TIMES(a))[0];
}

static inline double precise_log(double a) {
    return OF_TWO(log, u35)(TWO_TIMES(a))[0];
}

static inline double precise_pow(double a, double b) {
    return a == 1 || b == 1 ? a : OF_TWO(pow, u10)(TWO_TIMES(a), TWO_TIMES(b))[0];
}
