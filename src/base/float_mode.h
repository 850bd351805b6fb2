/* The floating-point mode that programs run in: round to nearest, denormals flushed, no traps. */
#pragma once

#include <stdint.h>
#include <string.h>

typedef uint64_t FloatMode;

#if defined(__x86_64__)
#include <xmmintrin.h>

#define PROGRAM_FLOAT_MODE 0x9fc0 /* MXCSR: flush to zero, all traps masked, denormals are zero */

static inline FloatMode float_mode_swap(FloatMode mode) {
    FloatMode previous = _mm_getcsr();
    _mm_setcsr((unsigned)mode);
    return previous;
}
#elif defined(__aarch64__)
#define PROGRAM_FLOAT_MODE (1U << 24) /* FPCR: flush to zero */

static inline FloatMode float_mode_swap(FloatMode mode) {
    FloatMode previous;
    __asm__ volatile("mrs %0, fpcr\n\tmsr fpcr, %1" : "=&r"(previous) : "r"(mode) : "memory");
    return previous;
}
#else
#error "Lineal runs on x86-64 and AArch64"
#endif

/* Inputs pass through here, because instruction sets differ in whether a denormal that is only
 * moved, as by `min`, survives. */
static inline float flush_denormal(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (!(bits & 0x7f800000U))
        bits &= 0x80000000U;
    memcpy(&value, &bits, sizeof bits);
    return value;
}
