/* How much of the search's effort goes to walks over formulas. */
#include "search/formulas/offspring.h"

#include "exec/scalar/math.h"
#include "search/tunables.h"

/* Larger members of the front are worth nothing here. */
static const double largest_size = 512;

/* The gains of so many generations count, about. */
static const double remembered_generations = 2 * WALK_PERIOD;

/* With the whole share, a period of generations with so many candidates owes each slot a full walk.
 */
static const double candidates_for_a_walk = 16;

/* Walks wait no longer than until the run is so many times as old as at the last ones. */
static const double longest_wait = 3;

/* The share that walks get in any case, times the run's age. */
static const double least_walks = 0.075;

/* A smaller gain of the terms tells nothing. */
static const double least_gain = 0.1;

/* A loss below this share of the floor is float32's rounding alone, and no mere approximation. */
static const double doubtless_share = 0.001;

/* Walks gain in rare leaps, which their past does not show. So they always get some effort, and the
 * more, the nearer the front is to an exact fit. */
static double share_that_walks(const Search *search, const Front *front, int64_t generation) {
    double least = 0;
    for (uint32_t index = 0; index < front->count; index++) {
        const FrontEntry *entry = front_member(front, index);
        if (entry->loss <=
            doubtless_share * search->loss_floor) /* all that it can lack is brevity */
            return (double)entry->size * entry->size / (LARGEST_LAW * LARGEST_LAW);
        if (entry->loss <= search->loss_floor)
            return 1;
        least = fmin(fair_log_loss(search, entry), least);
    }
    const double closeness = least / precise_log(exact_error), *gains = front->payoff.gains;
    return fmax(walk_credit * gains[true] / (gains[false] + least_gain),
                closeness * closeness + least_walks / (double)(generation + 1));
}

/* Walks are long, so they wait until each slot can have one and all run side by side. The terms go
 * first, as they are quicker to find what is simple. */
static void plan_walks(const Search *search, Front *front, int64_t generation) {
    Payoff *payoff = &front->payoff;
    payoff->walking = 0;
    if (generation % WALK_PERIOD != WALK_PERIOD / 2 ||
        engine_settings(search->engine)->formulas == 0)
        return;
    payoff->owed += fmin(share_that_walks(search, front, generation), 1) *
                    sqrt(candidates_in(generation) / candidates_for_a_walk);
    if (payoff->owed < 1 && (double)generation < longest_wait * payoff->walked_at)
        return;
    payoff->walking = payoff->owed;
    payoff->owed = 0;
    payoff->walked_at = (double)generation;
}

/* A front's worth is the area above it, on logarithmic scales of size and loss. */
void credit_offspring(const Search *search, Front *front, int64_t generation) {
    Payoff *payoff = &front->payoff;
    double worth = 0, least = 0;
    for (uint32_t index = 0; index < front->count; index++) {
        const FrontEntry *entry = front_member(front, index);
        const double loss = fmin(fair_log_loss(search, entry), least);
        worth += (least - loss) * fmax(precise_log(largest_size / (entry->size + 1)), 0);
        least = loss;
    }
    for (int kind = 0; kind < 2; kind++)
        payoff->gains[kind] *= 1 - 1 / remembered_generations;
    payoff->gains[payoff->walking > 0] += generation ? fmax(worth - payoff->worth, 0) : 0;
    payoff->worth = worth;
    plan_walks(search, front, generation + 1);
}
