/* A worker's slice of the work: it claims from the front, and idle workers steal from the back. */
#pragma once

#include "base/common.h"
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    _Alignas(8) uint32_t begin;
    uint32_t end;
} Range;

typedef struct {
    _Alignas(CACHE_LINE_PAIR) _Atomic Range left;
} Slice;

/* A grain for items that each take long, and not equally so. */
enum { ONE_AT_A_TIME = 0 };

/* Guided self-scheduling: takes half of what is left, but at least `grain` items. Large early
 * claims keep relatives together, and small late ones let all workers finish at once. */
static inline bool slice_take(Slice *slice, uint32_t grain, bool from_back, Range *taken) {
    Range left = atomic_load_explicit(&slice->left, memory_order_relaxed), rest;
    do {
        uint32_t count = left.end - left.begin;
        if (!count)
            return false;
        count = grain == ONE_AT_A_TIME ? 1 : MIN(count, MAX(grain, count / 2));
        *taken = rest = left;
        if (from_back)
            taken->begin = rest.end = left.end - count;
        else
            taken->end = rest.begin = left.begin + count;
    } while (!atomic_compare_exchange_weak(&slice->left, &left, rest));
    return true;
}
