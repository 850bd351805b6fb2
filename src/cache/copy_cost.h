/* What it costs to move register values between a tile in L1 and a worker's arena. */
#pragma once

#include "cache/arena.h"

/* Seconds for each value to bring `count` values into a tile, and with `and_back` to write them out
 * again unchanged. The first is what a restore costs, and the second a save, since a line is
 * read before it is written. */
double copy_seconds(float *values, size_t count, bool and_back);

/* Seconds to save one value, sampled across the part of the arena in use; 0 if it is empty.
 * No worker may be using the arena's snapshots. */
double arena_copy_seconds(const Arena *arena);
