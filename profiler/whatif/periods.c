/* Timing the gaps that ticks tear in a loop that reads the clock. */
#include "periods.h"

#include "../profiler.h"
#include "../sampler/ticks.h"
#include "process.h"
#include <math.h>

enum { TICKS = 41, TRIAL_PERIOD = 400000, SHORTEST_PLAIN = 251000, SHORTEST_SLOWED = 53000 };

/* In costs of a tick: the two periods, and the room for one with the restart that follows it. */
static const double plain_costs = 40, slowed_costs = 6, room_costs = 2;

static volatile sig_atomic_t tick_count;

static void count_tick(int number) {
    (void)number;
    tick_count++;
}

/* The median gap. The coarse timer costs nothing, since it rides on the scheduler's ticks. */
static double tick_cost(void) {
    double gaps[TICKS] = {0};
    struct sigaction before;
    sigaction(SAMPLE_SIGNAL, &(struct sigaction){.sa_handler = count_tick}, &before);
    const uint64_t end = monotonic_now() + (uint64_t)10 * TICKS * TRIAL_PERIOD;
    int count = ticks_start(TRIAL_PERIOD) ? TICKS : 0;
    for (uint64_t older = monotonic_now(), old = older, now = old; count < TICKS && now < end;) {
        static sig_atomic_t seen;
        const sig_atomic_t ticks = tick_count;
        now = monotonic_now();
        if (ticks != seen)
            gaps[count++] = (double)(now - older);
        seen = ticks;
        older = old;
        old = now;
    }
    ticks_stop();
    sigaction(SAMPLE_SIGNAL, &before, NULL);
    return lower_median(gaps, TICKS);
}

Periods periods_choose(void) {
    const double cost = tick_cost();
    const double slowed = fmax(SHORTEST_SLOWED, slowed_costs * cost);
    return (Periods){(uint64_t)fmax(SHORTEST_PLAIN, plain_costs * cost), (uint64_t)slowed,
                     1 + room_costs * cost / slowed};
}
