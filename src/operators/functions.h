/* The elementary functions, in the vocabulary of kernels.h. Each reduces its argument to a short
 * interval, on which a polynomial is close enough.
 *
 * A statement works on several vectors at once, so each value that is alive takes several
 * registers. The order of the statements keeps them few. */
#pragma once

#include "operators/angles.h"
#include "operators/coefficients.h"
#include <float.h>
#include <math.h>

#if IN_DOUBLE
#define BY_PRECISION(in_float, in_double) (in_double)
#else
#define BY_PRECISION(in_float, in_double) (in_float)
#endif

enum {
    FRACTION_BITS = BY_PRECISION(23, 52),
    SIGN_BIT = BY_PRECISION(31, 63),
    EXPONENT_BIAS = BY_PRECISION(127, 1023)
};

#define SIGN ((uint64_t)1 << SIGN_BIT)
#define FRACTION (((uint64_t)1 << FRACTION_BITS) - 1)
#define LEAST_NORMAL BY_PRECISION(FLT_MIN, DBL_MIN)

/* From here to twice as much, a number is whole and can be read from its last bits. */
#define WHOLE ((double)((uint64_t)1 << FRACTION_BITS))

ALWAYS_INLINE Value absolute(Value a) {
    return bits_and(a, pattern(SIGN - 1));
}

ALWAYS_INLINE Value with_sign_of(Value sign, Value size) {
    return bits_or(size, bits_and(sign, pattern(SIGN)));
}

/* `factor` is a power of two, which scales every term exactly. */
ALWAYS_INLINE Value horner(const Real *terms, size_t count, double factor, Value x) {
    Value sum = number(factor * terms[count - 1]);
#pragma GCC unroll 20
    for (size_t i = count - 1; i > 0; i--)
        sum = fused(sum, x, number(factor * terms[i - 1]));
    return sum;
}
#define POLYNOMIAL(terms, factor, x) horner(terms, COUNT_OF(terms), factor, x)

/* Adding this rounds to a whole number n, from which power_of_two makes 2^(n + shift). */
#define ROUNDER(shift) number(1.5 * WHOLE + EXPONENT_BIAS + (shift))

ALWAYS_INLINE Value power_of_two(Value rounded) {
    return shift_left(rounded, FRACTION_BITS);
}

/* Half of the power of two is finite wherever the result is, and 0 at the lower limit. */
#define EXP_LEAST BY_PRECISION(-87.3, -708.3)
#define EXP_MOST BY_PRECISION(89, 710)

ALWAYS_INLINE Value exponential_within_limits(Value a) {
    const Value rounded = fused(a, number(M_LOG2E), ROUNDER(-1)), n = minus(rounded, ROUNDER(-1));
    Value rest = fused(n, number(-ln2_parts[0]), a);
    rest = fused(n, number(-ln2_parts[1]), rest);
    const Value sum = POLYNOMIAL(exp_terms, 2, rest), scale = power_of_two(rounded);
    return times(fused(sum, rest, number(2)), scale);
}

ALWAYS_INLINE Value exponential(Value a) {
    return exponential_within_limits(smaller(number(EXP_MOST), larger(number(EXP_LEAST), a)));
}

/* A positive number is 2^exponent times a mantissa between the square roots of 1/2 and 2. */
typedef struct {
    Value exponent, mantissa;
} Split;

ALWAYS_INLINE Split split(Value size) {
    const uint64_t one = (uint64_t)EXPONENT_BIAS << FRACTION_BITS,
                   low = BY_PRECISION(0x3f3504f3, 0x3fe6a09e667f3bcd);
    const Value moved = bits_plus(size, pattern(one - low));
    const Value biased = bits_or(shift_right(moved, FRACTION_BITS), number(WHOLE));
    const Value mantissa = bits_plus(bits_and(moved, pattern(FRACTION)), pattern(low));
    return (Split){minus(biased, number(WHOLE + EXPONENT_BIAS)), mantissa};
}

/* Infinity and NaN are their own logarithms. For any other size, the difference is too low. */
ALWAYS_INLINE Value logarithm_unless_finite(Value size, Value logarithm) {
    return larger(logarithm, minus(size, number(BY_PRECISION(FLT_MAX, DBL_MAX))));
}

/* With s = f / (2 + f), log(1 + f) is 2 atanh s, and 2s is f - sf. */
ALWAYS_INLINE Value logarithm_of_normal(Value size) {
    const Split parts = split(size);
    const Value f = minus(parts.mantissa, number(1)), negated = over(f, minus(number(-2), f));
    const Value z = times(negated, negated), factor = fused(POLYNOMIAL(log_terms, -2, z), z, f);
    if (!IN_DOUBLE)
        return fused(parts.exponent, number(M_LN2), fused(negated, factor, f));
    const Value small = fused(negated, factor, times(parts.exponent, number(ln2_parts[1])));
    return fused(parts.exponent, number(ln2_parts[0]), plus(f, small));
}

ALWAYS_INLINE Value protected_logarithm(Value size) {
    const Value logarithm = logarithm_unless_finite(size, logarithm_of_normal(size));
    return if_less(size, number(LEAST_NORMAL), number(0), logarithm);
}

/* A number as a sum, which has more digits than one value. */
typedef struct {
    Value high, low;
} Extended;

ALWAYS_INLINE Extended extended_logarithm(Value size) {
    const Split parts = split(size);
    const Value f = minus(parts.mantissa, number(1)), s = over(f, plus(f, number(2)));
    const Value twice = plus(s, s), excess = fused(s, f, minus(twice, f)), z = times(s, s);
    Value low = times(excess, minus(minus(s, z), number(1)));
    low = fused(parts.exponent, number(ln2_parts[1]), low);
    const Value sum = POLYNOMIAL(pow_log_terms, 1, z);
    low = fused(times(twice, z), sum, low);
    const Value whole = times(parts.exponent, number(ln2_parts[0])), high = plus(whole, twice);
    return (Extended){high, plus(low, plus(minus(whole, high), twice))};
}

/* e^(x + `low`), for a sum within `rounded` steps of ln 2, before it is scaled by those. The last
 * addition is the only rounding that counts, so a result that can be exact is. */
ALWAYS_INLINE Value reduced_exponential(Extended x, Value rounded) {
    const Value n = minus(rounded, ROUNDER(0)), high = fused(n, number(-ln2_parts[0]), x.high);
    Value low = fused(n, number(-ln2_parts[1]), x.low);
    const Value head = plus(high, number(1)), rest = plus(high, low);
    low = plus(low, plus(minus(number(1), head), high));
    const Value sum = POLYNOMIAL(pow_exp_terms, 1, rest);
    return plus(head, fused(times(rest, rest), sum, low));
}

/* Every case whose result is 1 becomes 1^0. The power of two is applied in halves. */
ALWAYS_INLINE Value protected_power(Value size, Value b) {
    b = if_less(size, number(LEAST_NORMAL), larger(number(0), b), b);
    b = if_equal(size, number(1), number(0), b);
    size = if_equal(b, number(0), number(1), size);
    const Extended logarithm = extended_logarithm(size);
    Value rough = logarithm_unless_finite(size, plus(logarithm.high, logarithm.low));
    rough = times(b, if_less(size, number(LEAST_NORMAL), number(-INFINITY), rough));
    const Value negated = times(b, bits_xor(logarithm.high, pattern(SIGN)));
    const Value low = fused(b, logarithm.low, fused(b, logarithm.high, negated));
    const Value rounded = fused(rough, number(M_LOG2E), ROUNDER(0));
    Value power = reduced_exponential((Extended){bits_xor(negated, pattern(SIGN)), low}, rounded);
    const Value half = fused(rough, number(M_LOG2E / 2), ROUNDER(0));
    power = times(power, power_of_two(minus(rounded, minus(half, ROUNDER(0)))));
    power = times(power, power_of_two(half));
    const Value saturated = larger(number(0), times(rough, number(INFINITY)));
    return if_less(absolute(rough), number(BY_PRECISION(110, 750)), power, saturated);
}

/* Up to here, three parts of pi are enough to reduce an angle. */
#define LARGEST_ANGLE BY_PRECISION(0x1p20, 0x1p40)

/* `sign` times the sine of an angle of up to a quarter turn. In float32 it has been tried on every
 * angle, and never passes 1. */
ALWAYS_INLINE Value sine_of_reduced(Value angle, double sign) {
    const Value z = times(angle, angle);
    const Value sine = times(angle, fused(POLYNOMIAL(sin_terms, sign, z), z, number(sign)));
    return IN_DOUBLE ? smaller(number(1), larger(number(-1), sine)) : sine;
}

/* Takes off `rounded` - `zero` half turns, and changes the sign if `rounded` is odd. */
ALWAYS_INLINE Value reduced_angle(Value angle, Value rounded, double zero) {
    const Value n = minus(rounded, number(zero));
    angle = fused(n, number(-pi_parts[0]), angle);
    angle = fused(n, number(-pi_parts[1]), angle);
    angle = fused(n, number(-pi_parts[2]), angle);
    return bits_xor(angle, shift_left(rounded, SIGN_BIT));
}

ALWAYS_INLINE Value reduced_for_sine(Value a) {
    return reduced_angle(a, fused(a, number(M_1_PI), number(1.5 * WHOLE)), 1.5 * WHOLE);
}

/* The half turns are a whole number and a half. */
ALWAYS_INLINE Value reduced_for_cosine(Value size) {
    const Value rounded = larger(number(WHOLE), fused(size, number(M_1_PI), number(WHOLE - 0.5)));
    return reduced_angle(size, rounded, WHOLE - 0.5);
}

ALWAYS_INLINE Value cosine_within_half_turn(Value size) {
    size = minus(minus(size, number(pi_parts[0] / 2)), number(pi_parts[1] / 2));
    return sine_of_reduced(minus(size, number(pi_parts[2] / 2)), -1);
}

RARE Value sine_of_any(Value a) {
    return sine_of_reduced(where_beyond(a, LARGEST_ANGLE, angle_for_sine, reduced_for_sine(a)), 1);
}

RARE Value cosine_of_any(Value size) {
    const Value usual = reduced_for_cosine(size);
    return sine_of_reduced(where_beyond(size, LARGEST_ANGLE, angle_for_cosine, usual), -1);
}

ALWAYS_INLINE Value sine(Value a) {
    return any_above(absolute(a), LARGEST_ANGLE) ? sine_of_any(a)
                                                 : sine_of_reduced(reduced_for_sine(a), 1);
}

ALWAYS_INLINE Value cosine(Value size) {
    return any_above(size, LARGEST_ANGLE) ? cosine_of_any(size)
                                          : sine_of_reduced(reduced_for_cosine(size), -1);
}

/* From here on tanh is 1. */
#define TANH_MOST BY_PRECISION(10, 20)

/* With c = r coth r, e^2r is (c + r) / (c - r). If e^(2 size) is 2^n times that, and h is
 * (2^n - 1) / 2, then tanh is y / (y + c - r) for y = h (c + r) + r. */
ALWAYS_INLINE Value tanh_within_limits(Value size) {
    const Value rounded = fused(size, number(2 * M_LOG2E), ROUNDER(-1));
    const Value r = fused(minus(rounded, ROUNDER(-1)), number(-M_LN2 / 2), size);
    const Value h = minus(power_of_two(rounded), number(0.5)), z = times(r, r);
    const Value c = fused(POLYNOMIAL(tanh_terms, 1, z), z, number(1));
    const Value y = fused(h, plus(c, r), r);
    return over(y, plus(y, minus(c, r)));
}

ALWAYS_INLINE Value hyperbolic_tangent(Value a) {
    return with_sign_of(a, tanh_within_limits(smaller(number(TANH_MOST), absolute(a))));
}

/* Above 1/2, asin x is pi/2 - 2 asin sqrt((1 - x) / 2). */
ALWAYS_INLINE Value protected_arcsine(Value a) {
    const Value size = smaller(number(1), absolute(a));
    const Value mirrored = fused(size, number(-0.5), number(0.5));
    const Value z = smaller(times(size, size), mirrored);
    const Value x = if_less(number(0.5), size, square_root(z), size);
    const Value sum = POLYNOMIAL(asin_terms, 1, z), angle = fused(times(x, z), sum, x);
    const Value far = fused(angle, number(-2), number(M_PI_2));
    return with_sign_of(a, if_less(number(0.5), size, far, angle));
}

/* Above 1, atan x is pi/2 - atan(1 / x). */
ALWAYS_INLINE Value arctangent(Value a) {
    const Value size = absolute(a), x = smaller(over(number(1), size), size), z = times(x, x);
    const Value sum = POLYNOMIAL(atan_terms, 1, z), angle = fused(times(x, z), sum, x);
    return with_sign_of(a, if_less(number(1), size, minus(number(M_PI_2), angle), angle));
}
