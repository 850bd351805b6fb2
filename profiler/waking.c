/* The latency of waking. The longer a thread has slept the slower it wakes, and delays lengthen its
 * sleep, so stretching the latency that an experiment meets would understate savings. Experiments
 * stretch the latency that baselines met after a sleep of the virtual length. */
#include "profiler.h"

/* A class is trusted after this many waits, and then forgets old ones at the same rate. */
enum { REMEMBERED_WAITS = 32 };
/* One stall counts as at most this many times the mean. */
static const float most_over_mean = 4;

static int class_of(uint64_t slept) {
    int power = 63 - __builtin_clzll(slept >> SHORTEST_WAIT_BITS | 1);
    return power < WAIT_CLASSES ? power : WAIT_CLASSES - 1;
}

void waking_add(Waking *waking, uint64_t slept, uint64_t latency) {
    int index = class_of(slept);
    float *mean = &waking->means[index], value = (float)latency;
    if (*mean > 0 && value > most_over_mean * *mean)
        value = most_over_mean * *mean;
    waking->counts[index] += waking->counts[index] < REMEMBERED_WAITS;
    *mean += (value - *mean) / (float)waking->counts[index];
    STORE(waking->total, LOAD(waking->total) + (uint64_t)value);
}

double waking_expect(const Waking *waking, double slept, double otherwise) {
    int own = class_of((uint64_t)slept);
    for (int distance = 0; distance < WAIT_CLASSES; distance++)
        for (int side = -1; side <= 1; side += 2) {
            int index = own + side * distance;
            if (index >= 0 && index < WAIT_CLASSES && waking->counts[index] == REMEMBERED_WAITS)
                return waking->means[index];
        }
    return otherwise;
}
