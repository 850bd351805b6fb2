/* The machine code of the long recipes, such as the functions. It is assembled once, for fixed
 * registers, and a fragment takes a copy for each step. */
#pragma once

#include "exec/jit/recipe.h"

/* Fewer would leave the pipes idle while a polynomial waits for its own terms. */
enum { STENCIL_VECTORS = 4 };

/* It takes a in the last group and b in the one before, and leaves its result in the last. The
 * allocator hands out groups from the other end, so most values stay where they are. */
typedef struct {
    const uint8_t *code; /* NULL for a chain */
    uint32_t bytes;
    uint32_t operations; /* instructions for each vector, less moves; 1 for a chain, and 0 with no
                            machine code */
    uint32_t groups;     /* that it overwrites, a bit each */
} Stencil;

typedef struct {
    Recipe recipes[STEP_COUNT];
    Stencil stencils[2][STEP_COUNT]; /* for AVX2 and AVX-512 */
    Constants constants;
} StepCode;

const StepCode *step_code(void);
