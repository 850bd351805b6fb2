/* A bound on the savings of a program whose pace is set from outside, where delays cannot reach.
 *
 * A program's time is that of its longest chain of work and waits, and so is convex in the cost of
 * its work. Making work faster therefore saves no more than making all of it slower by as much
 * costs. If a little more cost is lost in the waits, nothing is worth making faster. */
#include "whatif.h"

static const double extra_cost = 0.15;

static bool take_bound(Whatif *whatif, const Usage *plain, const Usage *slowed) {
    const double before = plain->seconds / plain->units,
                 slope = (slowed->seconds / slowed->units / before - 1) / extra_cost;
    bool taken = true;
    for (int phase = 0; phase < whatif->phase_count; phase++)
        for (int step = 1; step < CAUSAL_SPEEDUPS; step++) {
            const double speedup = speedup_at(step);
            Usage usage[2] = {*plain, *plain};
            usage[1].seconds *= 1 - slope * speedup;
            taken &= take_pair(whatif, (Point){phase, step}, usage);
        }
    return taken;
}

void bound_by_slack(Whatif *whatif) {
    enum { MOST_ROUNDS = 24 };
    Shared *shared = whatif->process.shared;
    const RowSet outside = shared->owed;
    Usage plain, slowed;
    for (int round = 0; round < MOST_ROUNDS && time_plain(whatif, &plain); round++) {
        shared->owed = 0;
        const bool timed = time_slowed(whatif, 1 + extra_cost, &slowed);
        shared->owed = outside;
        take_shares(whatif, &plain);
        if (!timed || !take_bound(whatif, &plain, &slowed))
            return;
    }
}
