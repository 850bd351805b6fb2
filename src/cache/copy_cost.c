/* What it costs to move register values between a tile in L1 and a worker's arena. */
#include "cache/copy_cost.h"

#include "base/clock.h"
#include "base/common.h"
#include <string.h>

enum { TILE_VALUES = 512, SAMPLES = 8, SAMPLE_VALUES = 8192 };

double copy_seconds(float *values, size_t count, bool and_back) {
    _Alignas(64) float tile[TILE_VALUES];
    uint64_t start = monotonic_now();
    for (size_t done = 0; done < count; done += TILE_VALUES) {
        size_t bytes = MIN(TILE_VALUES, count - done) * sizeof(float);
        memcpy(tile, values + done, bytes);
        __asm__ volatile("" : : "r"(tile) : "memory"); /* the copies must really happen */
        if (and_back)
            memcpy(values + done, tile, bytes);
    }
    return seconds_since(start) / (double)count;
}

double arena_copy_seconds(const Arena *arena) {
    size_t part = arena->used * arena->snapshot_floats / SAMPLES;
    double seconds = 0;
    for (size_t sample = 0; part && sample < SAMPLES; sample++)
        seconds += copy_seconds(arena->values + sample * part, MIN(part, SAMPLE_VALUES), true);
    return seconds / SAMPLES;
}
