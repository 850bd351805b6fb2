/* Vector primitives of AVX-512. */
#pragma once

#include <immintrin.h>
#include <stdint.h>

typedef __m512 Vector;
typedef __m512d Wide;
typedef __mmask16 Mask;
typedef uint32_t Bits __attribute__((vector_size(sizeof(Vector))));

#define splat _mm512_set1_ps
#define EITHER_WIDTH(name, a) _Generic(a, __m512 : _mm512_##name##_ps, default : _mm512_##name##_pd)
#define root(a) EITHER_WIDTH(sqrt, a)(a)
#define minimum(a, b) EITHER_WIDTH(min, a)(a, b)
#define maximum(a, b) EITHER_WIDTH(max, a)(a, b)
#define multiply_add(a, b, c) EITHER_WIDTH(fmadd, a)(a, b, c)
#define any_set(bits) _mm512_test_epi32_mask((__m512i)(bits), (__m512i)(bits))
#define widen(floats) _mm512_cvtps_pd(_mm256_load_ps(floats))
#define less(a, b) _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ)
#define equal(a, b) _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ)
#define either _mm512_kor
#define but_not(a, b) _mm512_kandn(b, a)
#define pick(mask, a, b) _mm512_mask_blend_ps(mask, b, a)
#define FOR_ISA(name) name##_avx512
