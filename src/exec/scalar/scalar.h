/* The reference for one operator, with which constants are folded. */
#pragma once

#include "exec/backend.h"

/* The value of one operator; 1 or 0 for a condition. */
float scalar_operate(const Extensions *own, unsigned op, float a, float b);
