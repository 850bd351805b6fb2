/* Vector primitives of NEON, the baseline of AArch64. */
#pragma once

#include <arm_neon.h>
#include <sleef.h>

typedef float32x4_t Vector;
typedef float64x2_t Wide;
typedef uint32x4_t Mask;

#define splat vdupq_n_f32
#define root vsqrtq_f32
#define wide_root vsqrtq_f64
#define widen(floats) vcvt_f64_f32(vld1_f32(floats))
#define less vcltq_f32
#define equal vceqq_f32
#define either vorrq_u32
#define but_not vbicq_u32
#define pick vbslq_f32
#define MATH(name, accuracy, ...) Sleef_cinz_##name##f4_##accuracy##advsimdnofma(__VA_ARGS__)
#define WIDE_MATH(name, accuracy, ...) Sleef_cinz_##name##d2_##accuracy##advsimdnofma(__VA_ARGS__)
#define FOR_ISA(name) name##_baseline
