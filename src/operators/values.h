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

RARE Value where_beyond(Value a, double limit, double (*function)(double), Value otherwise) {
    union {
        Value value;
        Real rows[sizeof(Value) / sizeof(Real)];
    } from = {a}, to = {otherwise};
    uint8_t beyond[COUNT_OF(from.rows)] = {0}; /* listed first, as a branch would be mispredicted */
    size_t count = 0;
    for (size_t row = 0; row < COUNT_OF(from.rows); row++) {
        beyond[count] = (uint8_t)row;
        count += fabs((double)from.rows[row]) > limit;
    }
    assert(count <= COUNT_OF(beyond));
    for (size_t i = 0; i < count; i++)
        to.rows[beyond[i]] = (Real)function(from.rows[beyond[i]]);
    return to.value;
}
