/* What each operator computes. The scalar reference, the vector interpreter, double precision and
 * native code all follow from these lines, so they have the same bits.
 *
 * A kernel is written in this vocabulary. values.h gives it as C, and exec/jit/recipe.c as machine
 * instructions.
 *
 *   Value, Real, IN_DOUBLE    the rows in hand, the type of one, and whether that is double
 *   number, pattern           a constant, by its value or its bits
 *   plus, minus, times, over, square_root
 *   fused(a, b, c)            a b + c, rounded once
 *   smaller, larger           the second if they are equal, or if either is NaN
 *   if_less, if_equal         (a, b, x, y): x where that holds, and otherwise y
 *   bits_and, bits_or, bits_xor, bits_plus, shift_left, shift_right
 *   any_above(a, limit)       a C truth value that is seldom true, and leads to RARE code. It comes
 *                             first in a kernel of one operand, and must change no row's result.
 *   where_beyond(a, limit, function, otherwise)   for RARE code: a C function of each row of `a`
 *                             whose magnitude is above the limit
 */
#pragma once

#include "operators/functions.h"
#include "operators/shortcuts.h"

#define BINARY(name, result)                                                                       \
    ALWAYS_INLINE Value kernel_##name(Value a, Value b) {                                          \
        return result;                                                                             \
    }
#define UNARY(name, result) BINARY(name, ((void)b, result))

ALWAYS_INLINE Value if_zero(Value a, Value chosen, Value otherwise) {
    return if_equal(a, number(0), chosen, otherwise);
}

ALWAYS_INLINE Value truth(Value a) {
    return if_zero(a, number(0), number(1));
}

ALWAYS_INLINE Value falsity(Value a) {
    return if_zero(a, number(1), number(0));
}

/* clang-format off */
BINARY(add,     plus(a, b))
BINARY(sub,     minus(a, b))
BINARY(mul,     times(a, b))
BINARY(div,     if_zero(b, number(1), over(a, b)))
BINARY(aq,      over(a, square_root(plus(times(b, b), number(1)))))
BINARY(min,     smaller(a, b))
BINARY(max,     larger(a, b))
BINARY(less,    if_less(a, b, number(1), number(0)))
BINARY(greater, if_less(b, a, number(1), number(0)))
BINARY(and,     if_zero(a, number(0), truth(b)))
BINARY(or,      if_zero(a, truth(b), number(1)))
BINARY(xor,     bits_xor(truth(a), truth(b)))
BINARY(nand,    if_zero(a, number(1), falsity(b)))
BINARY(nor,     if_zero(a, falsity(b), number(0)))
UNARY(not,      falsity(a))
UNARY(abs,      absolute(a))
UNARY(neg,      bits_xor(a, pattern(SIGN)))
UNARY(square,   times(a, a))
UNARY(sqrt,     square_root(absolute(a)))
UNARY(exp,      exponential(a))
UNARY(log,      protected_logarithm(absolute(a)))
UNARY(sin,      sine(a))
UNARY(cos,      cosine(absolute(a)))
UNARY(tanh,     hyperbolic_tangent(a))
UNARY(asin,     protected_arcsine(a))
UNARY(atan,     arctangent(a))
UNARY(copy,     a)

/* On packed truth values. */
BINARY(bit_and,  bits_and(a, b))
BINARY(bit_or,   bits_or(a, b))
BINARY(bit_xor,  bits_xor(a, b))
BINARY(bit_nand, bits_xor(bits_and(a, b), pattern(UINT64_MAX)))
BINARY(bit_nor,  bits_xor(bits_or(a, b), pattern(UINT64_MAX)))

/* Those of shortcuts.h. */
UNARY(sin_small,     sine_of_reduced(a, 1))
UNARY(sin_moderate,  sine_of_reduced(reduced_for_sine(a), 1))
UNARY(cos_small,     cosine_within_half_turn(absolute(a)))
UNARY(cos_moderate,  sine_of_reduced(reduced_for_cosine(absolute(a)), -1))
UNARY(exp_moderate,  exponential_within_limits(a))
UNARY(log_positive,  logarithm_of_normal(a))
UNARY(tanh_positive, tanh_within_limits(a))
BINARY(quotient,     over(a, b))
UNARY(cube,          times(times(a, a), absolute(a)))
UNARY(inverse,       kernel_div(number(1), absolute(a)))
/* clang-format on */

ALWAYS_INLINE Value kernel_pow(Value a, Value b) {
    Value power = protected_power(absolute(a), b);
#define SIMPLE_POWER(name, exponent)                                                               \
    power = if_equal(b, number(exponent), kernel_##name(a, b), power);
    SIMPLE_POWERS(SIMPLE_POWER)
    return power;
}
