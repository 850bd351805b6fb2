/* Vector primitives of AVX2. */
#pragma once

#include <immintrin.h>
#include <stdint.h>

typedef __m256 Vector;
typedef __m256d Wide;
typedef __m256 Mask;
typedef uint32_t Bits __attribute__((vector_size(sizeof(Vector))));

#define splat _mm256_set1_ps
#define EITHER_WIDTH(name, a) _Generic(a, __m256 : _mm256_##name##_ps, default : _mm256_##name##_pd)
#define root(a) EITHER_WIDTH(sqrt, a)(a)
#define minimum(a, b) EITHER_WIDTH(min, a)(a, b)
#define maximum(a, b) EITHER_WIDTH(max, a)(a, b)
#define multiply_add(a, b, c) EITHER_WIDTH(fmadd, a)(a, b, c)
#define any_set(bits) !_mm256_testz_si256((__m256i)(bits), (__m256i)(bits))
#define widen(floats) _mm256_cvtps_pd(_mm_load_ps(floats))
#define less(a, b) _mm256_cmp_ps(a, b, _CMP_LT_OQ)
#define equal(a, b) _mm256_cmp_ps(a, b, _CMP_EQ_OQ)
#define either _mm256_or_ps
#define but_not(a, b) _mm256_andnot_ps(b, a)
#define pick(mask, a, b) _mm256_blendv_ps(b, a, mask)
#define FOR_ISA(name) name##_avx2
