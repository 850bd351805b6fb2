/* What each operator computes, for the scalar reference, for vectors, and in double precision. It
 * needs a type Vector and its primitives, as listed in exec/vector/interpreter.c. */
#pragma once

#define BINARY(name, result)                                                                       \
    ALWAYS_INLINE Vector kernel_##name(Vector a, Vector b) {                                       \
        return result;                                                                             \
    }
#define UNARY(name, result) BINARY(name, ((void)b, result))

ALWAYS_INLINE Vector protected_power(Vector a, Vector b) {
    Vector power = MATH(pow, u10, magnitude(a), b);
    return pick(equal(a, splat(0)), pick(less(b, splat(0)), splat(1), power), power);
}

ALWAYS_INLINE Vector within_one(Vector a) {
    return pick(less(splat(1), a), splat(1), pick(less(a, splat(-1)), splat(-1), a));
}

ALWAYS_INLINE Vector truth(Vector a) {
    return pick(equal(a, splat(0)), splat(0), splat(1));
}

/* clang-format off */
BINARY(add,     a + b)
BINARY(sub,     a - b)
BINARY(mul,     a * b)
BINARY(div,     pick(equal(b, splat(0)), splat(1), a / b))
BINARY(aq,      a / root(splat(1) + b * b))
BINARY(min,     pick(less(a, b), a, b))
BINARY(max,     pick(less(b, a), a, b))
BINARY(pow,     protected_power(a, b))
BINARY(less,    pick(less(a, b), splat(1), splat(0)))
BINARY(greater, pick(less(b, a), splat(1), splat(0)))
BINARY(and,     pick(equal(a, splat(0)), splat(0), truth(b)))
BINARY(or,      pick(equal(a, splat(0)), truth(b), splat(1)))
BINARY(xor,     pick(equal(a, splat(0)), truth(b), splat(1) - truth(b)))
BINARY(nand,    splat(1) - kernel_and(a, b))
BINARY(nor,     splat(1) - kernel_or(a, b))
UNARY(not,      splat(1) - truth(a))
UNARY(abs,      magnitude(a))
UNARY(neg,      -a)
UNARY(square,   a * a)
UNARY(sqrt,     root(magnitude(a)))
UNARY(exp,      MATH(exp, u10, a))
UNARY(log,      pick(equal(a, splat(0)), splat(0), MATH(log, u35, magnitude(a))))
UNARY(sin,      MATH(sin, u35, a))
UNARY(cos,      MATH(cos, u35, a))
UNARY(tanh,     MATH(tanh, u35, a))
UNARY(asin,     MATH(asin, u35, within_one(a)))
UNARY(atan,     MATH(atan, u35, a))
UNARY(copy,     a)
/* clang-format on */
