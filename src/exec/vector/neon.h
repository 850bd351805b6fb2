/* Vector primitives of NEON, the baseline of AArch64. */
#pragma once

#include <arm_neon.h>
#include <stdint.h>

typedef float32x4_t Vector;
typedef float64x2_t Wide;
typedef uint32x4_t Mask;
typedef uint32_t Bits __attribute__((vector_size(sizeof(Vector))));

#define splat vdupq_n_f32
#define EITHER_WIDTH(name, a) _Generic(a, float32x4_t : name##_f32, default : name##_f64)
#define root(a) EITHER_WIDTH(vsqrtq, a)(a)
#define minimum(a, b) pick(less(a, b), a, b)
#define maximum(a, b) pick(less(b, a), a, b)
#define multiply_add(a, b, c) EITHER_WIDTH(vfmaq, a)(c, a, b)
#define any_set(bits) vmaxvq_u32((uint32x4_t)(bits))
#define widen(floats) vcvt_f64_f32(vld1_f32(floats))
#define less vcltq_f32
#define equal vceqq_f32
#define either vorrq_u32
#define but_not vbicq_u32
#define pick vbslq_f32
#define FOR_ISA(name) name##_baseline
