/* Payne and Hanek's reduction. An angle is a whole number times a power of two, so all but a window
 * of the bits of 1 / pi add either whole turns or next to nothing. */
#include "operators/angles.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef double Real;
#define IN_DOUBLE 1
#include "operators/coefficients.h"

/* A share of a turn, which wraps around as angles do. */
typedef unsigned __int128 Turn;

#define QUARTER ((Turn)1 << 126)

/* 64 bits of inverse_pi, from this many after its start. */
static uint64_t window(unsigned first) {
    const uint64_t *words = inverse_pi + first / 64;
    return words[0] << first % 64 | words[1] >> 1 >> (63 - first % 64);
}

static Turn turn_of(double size) {
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    const uint64_t whole = (bits & (((uint64_t)1 << 52) - 1)) | (uint64_t)1 << 52;
    const unsigned first = (unsigned)(bits >> 52) - 1075 + 63;
    return ((Turn)(whole * window(first)) << 64) + (Turn)whole * window(first + 64) +
           ((Turn)whole * window(first + 128) >> 64);
}

/* No double comes within 2^-62 of a multiple of a quarter turn, so the upper half of `size` is at
 * least 2. */
static double reduce(double angle, unsigned quarters) {
    if (isinf(angle))
        return NAN;
    const Turn turn = turn_of(fabs(angle)) + quarters * QUARTER;
    const bool odd = (turn + QUARTER) >> 127, below = turn >> 126 & 1;
    const Turn size = below ? -(turn << 1) : turn << 1;
    const int zeros = __builtin_clzll((uint64_t)(size >> 64));
    const int64_t radians = (int64_t)((size << zeros >> 64) * fixed_pi[0] >> 64);
    return (double)(odd != below ? -radians : radians) * (double)((int64_t)1 << (62 - zeros)) *
           0x1p-123;
}

double angle_for_sine(double angle) {
    return reduce(angle, angle < 0 ? 2 : 0);
}

double angle_for_cosine(double angle) {
    return reduce(angle, 3);
}
