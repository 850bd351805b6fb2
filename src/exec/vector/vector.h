/* The vector back end: each instruction runs over a tile of rows before the next begins. */
#pragma once

#include "exec/backend.h"

extern const Backend vector_baseline, vector_avx2, vector_avx512;
