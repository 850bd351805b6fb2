/* Vector primitives of SSE2, the baseline of x86-64. */
#pragma once

#include <emmintrin.h>
#include <sleef.h>

typedef __m128 Vector;
typedef __m128d Wide;
typedef __m128 Mask;

#define splat _mm_set1_ps
#define root _mm_sqrt_ps
#define wide_root _mm_sqrt_pd
#define widen(floats) _mm_cvtps_pd(_mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)(floats))))
#define less _mm_cmplt_ps
#define equal _mm_cmpeq_ps
#define either _mm_or_ps
#define but_not(a, b) _mm_andnot_ps(b, a)
#define MATH(name, accuracy, ...) Sleef_cinz_##name##f4_##accuracy##sse2(__VA_ARGS__)
#define WIDE_MATH(name, accuracy, ...) Sleef_cinz_##name##d2_##accuracy##sse2(__VA_ARGS__)
#define FOR_ISA(name) name##_baseline

static inline Vector pick(Mask mask, Vector a, Vector b) {
    return _mm_or_ps(_mm_and_ps(mask, a), _mm_andnot_ps(mask, b));
}
