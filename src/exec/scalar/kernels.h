/* The operators on one value at a time. SLEEF's cinz_ functions give the same bits on every
 * instruction set. */
#pragma once

#include "base/common.h"
#include "exec/scalar/primitives.h"
#include <math.h>

#define magnitude fabsf
#define root sqrtf

#include "operators/kernels.h"
