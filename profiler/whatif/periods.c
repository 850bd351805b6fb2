/* Timing the gaps that ticks tear in a loop that reads the clock. */
#include "periods.h"

#include "../profiler.h"
#include "events.h"
#include <math.h>
#include <signal.h>
#include <unistd.h>

enum { TICKS = 41, TRIAL_PERIOD = 400000, SHORTEST_PLAIN = 251000, SHORTEST_SLOWED = 53000 };

/* In costs of a sample: the periods, and the room that is left for each. */
static const double plain_costs = 40, least_slowed_costs = 6, most_slowed_costs = 24,
                    room_costs = 1.8;

static volatile sig_atomic_t tick_count;

static void count_tick(int number) {
    (void)number;
    tick_count++;
}

static double signal_cost(void) {
    double times[TICKS];
    const int process = getpid(), thread = gettid();
    for (int index = 0; index < TICKS; index++) {
        const int64_t start = monotonic_now();
        tgkill(process, thread, SIGURG);
        times[index] = (double)(monotonic_now() - start);
    }
    return lower_median(times, TICKS);
}

/* The median gap. The coarse timer costs nothing, since it rides on the scheduler's ticks. */
static double tick_cost(void) {
    double gaps[TICKS] = {0};
    const int file = ticks_open(gettid(), SIGURG, TRIAL_PERIOD);
    if (file < 0)
        return 0;
    event_enable(file);
    const int64_t end = after(1);
    size_t count = 0;
    sig_atomic_t seen = tick_count;
    for (int64_t older = monotonic_now(), old = older, now = old; count < TICKS && now < end;) {
        const sig_atomic_t ticks = tick_count;
        now = monotonic_now();
        if (ticks != seen)
            gaps[count++] = (double)(now - older);
        seen = ticks;
        older = old;
        old = now;
    }
    close(file);
    return lower_median(gaps, count ? count : 1);
}

int64_t period_measure(Shared *shared) {
    struct sigaction before;
    sigaction(SIGURG, &(struct sigaction){.sa_handler = count_tick}, &before);
    const double tick = tick_cost(), signal = signal_cost();
    sigaction(SIGURG, &before, NULL);
    shared->signal_cost = (int64_t)signal;
    shared->interrupt_cost = (int64_t)fmax(tick - signal, 0);
    return (int64_t)fmax(SHORTEST_PLAIN, plain_costs * tick);
}

SlowedPeriod period_with_delays(double cost, double longest) {
    const double period = fmax(fmin(longest, most_slowed_costs * cost),
                               fmax(SHORTEST_SLOWED, least_slowed_costs * cost));
    return (SlowedPeriod){(int64_t)period, 1 + room_costs * cost / period};
}
