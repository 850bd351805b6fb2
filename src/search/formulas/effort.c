/* How much of the search's effort goes to walks over formulas. */
#include "search/formulas/offspring.h"

#include "exec/scalar/math.h"
#include "search/tunables.h"

/* Larger members of the front are worth nothing here. */
static const double largest_size = 512;

/* The gains of so many generations count, about. */
static const double remembered_generations = 2 * WALK_PERIOD;

/* A smaller gain of the terms tells nothing. */
static const double least_gain = 0.1;

/* The terms go first, as they are quicker to find what is simple. */
bool is_walk_generation(const Search *search, int64_t generation) {
    return generation % WALK_PERIOD == WALK_PERIOD / 2 &&
           engine_settings(search->engine)->formulas > 0;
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
    payoff->gains[is_walk_generation(search, generation)] +=
        generation ? fmax(worth - payoff->worth, 0) : 0;
    payoff->worth = worth;
}

/* Walks gain in rare leaps, which their past does not show. So they always get some effort, and the
 * more, the nearer the front is to an exact fit. */
double share_that_walks(const Search *search, const Front *front, int64_t generation) {
    double least = 0;
    for (uint32_t index = 0; index < front->count; index++) {
        const FrontEntry *entry = front_member(front, index);
        if (entry->loss <= search->loss_floor) /* all that it can lack is brevity */
            return (double)entry->size * entry->size / (LARGEST_LAW * LARGEST_LAW);
        least = fmin(fair_log_loss(search, entry), least);
    }
    const double closeness = least / precise_log(exact_error), *gains = front->payoff.gains;
    return fmax(walk_credit * gains[true] / (gains[false] + least_gain),
                closeness * closeness + 1 / (double)(generation + WALK_PERIOD));
}
