/* XXH3, compiled into its callers. */
#pragma once

#include <inttypes.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline void hash_to_text(XXH128_hash_t hash, char text[33]) {
    snprintf(text, 33, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}
