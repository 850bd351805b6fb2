/* The vocabulary of kernels.h as C, over the primitives that exec/vector/interpreter.c lists. A
 * Value is VALUE_VECTORS vectors, 1 or 4, whose instructions take turns to hide each other's
 * latency.
 */
#pragma once

#include "base/common.h"
#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef IN_DOUBLE
typedef double Real;
typedef uint64_t Word;
#else
#define IN_DOUBLE 0
typedef float Real;
typedef uint32_t Word;
#endif

typedef struct {
    Vector at[VALUE_VECTORS];
} Value;

/* The Value whose vector number k is `part`. A loop would stay in memory under sanitizers. */
#define PART(index, part)                                                                          \
    ({                                                                                             \
        enum { k = index };                                                                        \
        part;                                                                                      \
    })
#if VALUE_VECTORS == 1
#define EACH(part) ((Value){{PART(0, part)}})
#else
#define EACH(part) ((Value){{PART(0, part), PART(1, part), PART(2, part), PART(3, part)}})
#endif

typedef union {
    Vector vector;
    Bits bits;
} Reading;

#define BITS_OF(value) ((Reading){value}.bits)
#define WITH_BITS(value) ((Reading){.bits = (value)}.vector)

#define PRIMITIVE(declaration, part)                                                               \
    ALWAYS_INLINE Value declaration {                                                              \
        return EACH(part);                                                                         \
    }

/* clang-format off */
PRIMITIVE(number(double value),             splat((Real)value))
PRIMITIVE(pattern(uint64_t bits),           WITH_BITS((Bits){0} + (Word)bits))
PRIMITIVE(plus(Value a, Value b),           a.at[k] + b.at[k])
PRIMITIVE(minus(Value a, Value b),          a.at[k] - b.at[k])
PRIMITIVE(times(Value a, Value b),          a.at[k] * b.at[k])
PRIMITIVE(over(Value a, Value b),           a.at[k] / b.at[k])
PRIMITIVE(square_root(Value a),             root(a.at[k]))
PRIMITIVE(fused(Value a, Value b, Value c), multiply_add(a.at[k], b.at[k], c.at[k]))
PRIMITIVE(smaller(Value a, Value b),        minimum(a.at[k], b.at[k]))
PRIMITIVE(larger(Value a, Value b),         maximum(a.at[k], b.at[k]))
PRIMITIVE(bits_and(Value a, Value b),       WITH_BITS(BITS_OF(a.at[k]) & BITS_OF(b.at[k])))
PRIMITIVE(bits_or(Value a, Value b),        WITH_BITS(BITS_OF(a.at[k]) | BITS_OF(b.at[k])))
PRIMITIVE(bits_xor(Value a, Value b),       WITH_BITS(BITS_OF(a.at[k]) ^ BITS_OF(b.at[k])))
PRIMITIVE(bits_plus(Value a, Value b),      WITH_BITS(BITS_OF(a.at[k]) + BITS_OF(b.at[k])))
PRIMITIVE(shift_left(Value a, int count),   WITH_BITS(BITS_OF(a.at[k]) << count))
PRIMITIVE(shift_right(Value a, int count),  WITH_BITS(BITS_OF(a.at[k]) >> count))
PRIMITIVE(if_less(Value a, Value b, Value x, Value y),
          pick(less(a.at[k], b.at[k]), x.at[k], y.at[k]))
PRIMITIVE(if_equal(Value a, Value b, Value x, Value y),
          pick(equal(a.at[k], b.at[k]), x.at[k], y.at[k]))
/* clang-format on */

ALWAYS_INLINE bool any_above(Value a, double limit) {
    Vector most = splat((Real)limit);
#pragma GCC unroll 4
    for (int k = 0; k < VALUE_VECTORS; k++)
        most = maximum(a.at[k], most);
    return __builtin_expect(any_set(BITS_OF(most) ^ BITS_OF(splat((Real)limit))), false);
}

#define RARE __attribute__((noinline, unused)) static

/* Replaces the rows of `otherwise` where `a` is finite and beyond the limit. They are listed first,
 * as a branch for each row would be mispredicted. */
RARE Value where_beyond(Value a, double limit, double (*function)(double), Value otherwise) {
    enum { ROWS = sizeof(Value) / sizeof(Real), LANES = ROWS / VALUE_VECTORS };
    const Value size = bits_and(a, pattern((Word)-1 >> 1)), none = number(0);
    const Value finite = if_less(size, number(INFINITY), pattern((Word)-1), none);
    union {
        Value value;
        Real rows[ROWS];
        Word words[ROWS];
    } from = {a}, to = {otherwise}, chosen = {if_less(number(limit), size, finite, none)};
    uint64_t left = 0;
    for (size_t first = 0; first < ROWS; first += LANES) {
        Word lanes = 0;
        for (Word lane = 0; lane < LANES; lane++)
            lanes |= chosen.words[first + lane] & (Word)1 << lane;
        left |= (uint64_t)lanes << first;
    }
    for (; left; left &= left - 1)
        to.rows[__builtin_ctzll(left)] = (Real)function(from.rows[__builtin_ctzll(left)]);
    return to.value;
}
