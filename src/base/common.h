/* Small arithmetic that every layer uses. */
#pragma once

#include <assert.h> /* on unless b_ndebug is set, which ./dev and CI clear */
#include <stddef.h>
#include <sys/param.h> /* MIN, MAX, howmany, roundup */

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Data that different workers write is kept this far apart, in bytes: prefetchers pair lines. */
#define CACHE_LINE_PAIR 128

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
