/* The native back end: runs of steps compiled to x86-64 vector code. */
#pragma once

#include "exec/jit/fragment.h"
#include "exec/jit/pages.h"

typedef struct {
    Plan plan; /* first, so that the vector interpreter can run this workspace */
    Pages pages;
    Uses *uses;
    TileUses *tile_uses;
    uint8_t *homes;
    float *constants;
} Native;

extern const Backend native_avx2, native_avx512;
