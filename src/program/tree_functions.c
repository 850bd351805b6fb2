/* The functions of trees that take several instructions. */
#include "program/tree.h"

/* A program's constants are finite. Infinity comes from this product, and NaN from 0 times that. */
#define TOO_LARGE "3e38 * 3e38"

/* clang-format off */
const Composite composites[COMPOSITE_COUNT] = {
    {"tan", 1, {"r[1] = sin(f1)", "r[2] = cos(f1)", "r[1] = r[1] / r[2]"}},
    {"inv", 1, {"r[1] = 1 / f1"}},
    {"sig", 1, {"r[1] = -f1", "r[1] = exp(r[1])", "r[1] = 1 + r[1]", "r[1] = 1 / r[1]"}},
    {"lt", 2, {"r[1] = 0", "if f1 < f2", "r[1] = 1"}},
    {"if_then_else", 3, {"r[2] = not(f1)", "r[1] = f2", "if r[2] > 0", "r[1] = f3"}},
    {"mux", 3, {"r[1] = xor(f2, f3)", "r[1] = and(r[1], f1)", "r[1] = xor(r[1], f3)"}},

    /* gplearn's, which guard a band around 0. */
    {"near_div", 2, {"r[2] = abs(f2)", "r[1] = 1", "if r[2] > 0.001", "r[1] = f1 / f2"}},
    {"near_log", 1, {"r[2] = abs(f1)", "r[1] = 0", "if r[2] > 0.001", "r[1] = log(f1)"}},
    {"near_inv", 1, {"r[2] = abs(f1)", "r[1] = 0", "if r[2] > 0.001", "r[1] = 1 / f1"}},

    /* Python's keep the first operand if either is NaN, and NumPy's keep the NaN. */
    {"min", 2, {"r[1] = min(f2, f1)"}},
    {"max", 2, {"r[1] = max(f2, f1)"}},
    {"minimum", 2, {"r[2] = min(1, f1)", "r[2] = max(-1, r[2])", "r[2] = r[2] * 0",
                    "r[1] = min(f1, f2)", "r[1] = r[1] + r[2]"}},
    {"maximum", 2, {"r[2] = min(1, f1)", "r[2] = max(-1, r[2])", "r[2] = r[2] * 0",
                    "r[1] = max(f1, f2)", "r[1] = r[1] + r[2]"}},

    /* The operators of these names, without their protection. */
    {"sqrt", 1, {"r[1] = sqrt(f1)", "r[2] = " TOO_LARGE, "if f1 < 0", "r[1] = r[2] * 0"}},
    {"asin", 1, {"r[1] = asin(f1)", "r[2] = " TOO_LARGE, "r[3] = abs(f1)",
                 "if r[3] > 1", "r[1] = r[2] * 0"}},
    {"log", 1, {"r[1] = log(f1)", "r[2] = " TOO_LARGE, "r[3] = not(f1)",
                "if r[3] > 0", "r[1] = -r[2]",
                "if f1 < 0", "r[1] = r[2] * 0"}},
    {"pow", 2, {
        /* How far the exponent is from an even number. From 2^24 on, floats are even. */
        "r[2] = abs(f2)", "r[2] = min(16777216, r[2])", "r[3] = r[2] + 16777216",
        "r[3] = r[3] - 16777216", "r[2] = r[2] - r[3]", "r[2] = abs(r[2])",
        /* The size, with its pole at 0. */
        "r[1] = pow(f1, f2)", "r[4] = " TOO_LARGE, "r[3] = not(f1)",
        "if r[3] > 0", "if f2 < 0", "r[1] = r[4]",
        /* The factor for a negative base: 1 or -1, and for a fraction NaN unless the base is
         * infinite. */
        "r[3] = r[2] * 2", "r[3] = 1 - r[3]", "r[4] = -r[4]",
        "if r[2] > 0", "if r[2] < 1", "r[3] = 1",
        "if r[2] > 0", "if r[2] < 1", "if f1 > r[4]", "r[3] = r[4] * 0",
        "if f1 < 0", "r[1] = r[1] * r[3]"}}};
/* clang-format on */

uint32_t function_arity(uint32_t function) {
    if (function >= FIRST_COMPOSITE)
        return function < FIRST_COMPOSITE + COMPOSITE_COUNT
                   ? composites[function - FIRST_COMPOSITE].arity
                   : 0;
    return operator_has(function, OPERATOR_ASSIGNS) ? operator_table[function].operands : 0;
}
