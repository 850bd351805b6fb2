/* Quickselect without a branch that depends on the values. */
#include "base/median.h"

#include "base/common.h"
#include "base/random.h"
#include <math.h>
#include <stdbool.h>

ALWAYS_INLINE uint32_t keep_side(const float *from, uint32_t count, float pivot, bool below,
                                 float *to) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const float value = from[i];
        to[kept] = value;
        kept += below ? value < pivot : value > pivot;
    }
    return kept;
}

/* The values at `rank` and just before it. Counting first, which vectorises, lets each round copy
 * only the side that it needs. */
static float value_at_rank(const float *values, uint32_t count, uint32_t rank, float *spare,
                           float *before) {
    for (Random random = {0};; values = spare) {
        const float a = values[random_below(&random, count)], b = values[0], c = values[count - 1],
                    pivot = MAX(MIN(a, b), MIN(MAX(a, b), c));
        uint32_t below = 0, above = 0;
        for (uint32_t i = 0; i < count; i++) {
            below += values[i] < pivot;
            above += values[i] > pivot;
        }
        if (rank < below) {
            count = keep_side(values, count, pivot, true, spare);
        } else if (rank >= count - above) {
            *before = pivot;
            rank -= count - above;
            count = keep_side(values, count, pivot, false, spare);
        } else {
            *before = rank > below ? pivot : *before;
            for (uint32_t i = 0; rank == below && i < count; i++)
                *before = values[i] < pivot ? MAX(*before, values[i]) : *before;
            return pivot;
        }
    }
}

static float median_of(const float *values, uint32_t count, float *spare) {
    float lower = -INFINITY;
    const float upper = value_at_rank(values, count, count / 2, spare, &lower);
    return count % 2 ? upper : lower / 2 + upper / 2;
}

float median_deviation(const float *values, uint32_t count, float *spare) {
    const float median = median_of(values, count, spare);
    if (!isfinite(median))
        return 0;
    float *deviations = spare + count;
    for (uint32_t i = 0; i < count; i++)
        deviations[i] = fabsf(values[i] - median);
    const float deviation = median_of(deviations, count, spare);
    return isfinite(deviation) ? deviation : 0;
}
