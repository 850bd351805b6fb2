/* The reference back end: one instruction on one row at a time. */
#pragma once

#include "exec/backend.h"

extern const Backend scalar_backend;

/* The value of one operator; 1 or 0 for a condition. */
float scalar_operate(const Extensions *own, unsigned op, float a, float b);
