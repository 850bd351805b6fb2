/* What all parts of a study use. */
#pragma once

#include "../sampler/shared.h"
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline int64_t nanoseconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return nanoseconds_of(now);
}

static inline int64_t monotonic_now(void) {
    return nanoseconds_on(CLOCK_MONOTONIC);
}

static inline int64_t after(double seconds) {
    return monotonic_now() + (int64_t)(seconds * SECOND);
}

/* An array that grows. Start from zero, and free `items`. */
#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
        bool starved; /* an item was dropped for want of memory */                                 \
    }

#define APPEND(list, ...)                                                                          \
    do {                                                                                           \
        if ((list).count == (list).capacity) {                                                     \
            const size_t larger = 2 * (list).capacity + 64;                                        \
            void *grown = reallocarray((list).items, larger, sizeof *(list).items);                \
            (list).items = grown ? grown : (list).items;                                           \
            (list).capacity = grown ? larger : (list).capacity;                                    \
            (list).starved |= !grown;                                                              \
        }                                                                                          \
        if ((list).count < (list).capacity)                                                        \
            (list).items[(list).count++] = __VA_ARGS__;                                            \
    } while (0)

#define EACH_ITEM(item, list)                                                                      \
    for (__typeof__(*(list).items) *item = (list).items;                                           \
         item && item < (list).items + (list).count; item++)

#define SORT(list, order)                                                                          \
    ((list).count ? qsort((list).items, (list).count, sizeof *(list).items, order) : (void)0)
