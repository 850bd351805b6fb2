/* For the files that are compiled once for each instruction set, and once for plain floats.
 * PRIMITIVES is as in exec/vector/interpreter.c. */
#pragma once

#ifndef PRIMITIVES
#define PRIMITIVES "exec/scalar/primitives.h"
#endif
#include PRIMITIVES

#include "fit/gram_state.h"

/* The compiler splits this into the vectors that there are. */
typedef double Lanes __attribute__((vector_size(SCREEN_WIDTH * sizeof(double)), aligned(8)));

Factoring FOR_ISA(factor);
Screening FOR_ISA(screen);
