/* Vector primitives of SSE2, the baseline of x86-64. */
#pragma once

#include <emmintrin.h>
#include <math.h>
#include <stdint.h>

typedef __m128 Vector;
typedef __m128d Wide;
typedef __m128 Mask;
typedef uint32_t Bits __attribute__((vector_size(sizeof(Vector))));

#define splat _mm_set1_ps
#define EITHER_WIDTH(name, a) _Generic(a, __m128 : _mm_##name##_ps, default : _mm_##name##_pd)
#define root(a) EITHER_WIDTH(sqrt, a)(a)
#define minimum(a, b) EITHER_WIDTH(min, a)(a, b)
#define maximum(a, b) EITHER_WIDTH(max, a)(a, b)
#define multiply_add(a, b, c) _Generic(a, __m128 : fused_floats, default : fused_doubles)(a, b, c)
#define any_set(bits)                                                                              \
    (_mm_movemask_epi8(_mm_cmpeq_epi8((__m128i)(bits), _mm_setzero_si128())) != 0xffff)
#define widen(floats) _mm_cvtps_pd(_mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)(floats))))
#define less _mm_cmplt_ps
#define equal _mm_cmpeq_ps
#define either _mm_or_ps
#define but_not(a, b) _mm_andnot_ps(b, a)
#define FOR_ISA(name) name##_baseline

static inline Vector pick(Mask mask, Vector a, Vector b) {
    return _mm_or_ps(_mm_and_ps(mask, a), _mm_andnot_ps(mask, b));
}

/* SSE2 has no such instruction. In double the product is exact, and rounding the sum twice can do
 * harm only if the first result lies midway between two floats. */
__attribute__((noinline, unused)) static Vector fused_floats(Vector a, Vector b, Vector c) {
#define UPPER(floats) _mm_cvtps_pd(_mm_movehl_ps(floats, floats))
    const Wide low = _mm_cvtps_pd(a) * _mm_cvtps_pd(b) + _mm_cvtps_pd(c),
               high = UPPER(a) * UPPER(b) + UPPER(c);
    const Bits last_words =
        (Bits)_mm_shuffle_ps((Vector)low, (Vector)high, _MM_SHUFFLE(2, 0, 2, 0));
    if (!_mm_movemask_ps((Vector)(last_words << 3 == 0x80000000U)))
        return _mm_movelh_ps(_mm_cvtpd_ps(low), _mm_cvtpd_ps(high));
    return (Vector){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                    fmaf(a[3], b[3], c[3])};
}

__attribute__((noinline, unused)) static Wide fused_doubles(Wide a, Wide b, Wide c) {
    return (Wide){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
}
