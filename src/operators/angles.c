/* Payne and Hanek's reduction. An angle is a whole number times a power of two, so all but a window
 * of the bits of 1 / pi add either whole turns or next to nothing. */
#include "operators/angles.h"

#include <math.h>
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

/* `size` is the distance to the nearest multiple of half a turn. No double comes within 2^-62 of
 * one, so `high` is at least 2. */
static double reduce(double angle, unsigned quarters) {
    const Turn turn = turn_of(fabs(angle)) + quarters * QUARTER;
    const Turn size = (turn << 1) ^ -(turn >> 126 & 1);
    const uint64_t high = (uint64_t)(size >> 64), low = (uint64_t)size;
    const int zeros = __builtin_clzll(high);
    const int64_t radians =
        (int64_t)((Turn)(high << zeros | low >> (64 - zeros)) * *fixed_pi >> 64);
    const int64_t sign = 1 - 2 * (int64_t)(turn >> 127);
    return (double)radians * (double)(sign * ((int64_t)1 << (62 - zeros))) * 0x1p-123;
}

double angle_for_sine(double angle) {
    return reduce(angle, 2 * (angle < 0));
}

double angle_for_cosine(double angle) {
    return reduce(angle, 3);
}
