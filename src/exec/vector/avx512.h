/* Vector primitives of AVX-512. */
#pragma once

#include <immintrin.h>
#include <sleef.h>

typedef __m512 Vector;
typedef __m512d Wide;
typedef __mmask16 Mask;

#define splat _mm512_set1_ps
#define root _mm512_sqrt_ps
#define wide_root _mm512_sqrt_pd
#define widen(floats) _mm512_cvtps_pd(_mm256_load_ps(floats))
#define less(a, b) _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ)
#define equal(a, b) _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ)
#define either _mm512_kor
#define but_not(a, b) _mm512_kandn(b, a)
#define pick(mask, a, b) _mm512_mask_blend_ps(mask, b, a)
#define MATH(name, accuracy, ...) Sleef_cinz_##name##f16_##accuracy##avx512fnofma(__VA_ARGS__)
#define WIDE_MATH(name, accuracy, ...) Sleef_cinz_##name##d8_##accuracy##avx512fnofma(__VA_ARGS__)
#define FOR_ISA(name) name##_avx512
