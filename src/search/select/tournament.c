/* Tournament selection, with entrants drawn with replacement. */
#include "search/select/selector.h"
#include "search/tunables.h"

static uint32_t tournament(Fitness fitness, uint32_t population, uint32_t size, Random *random) {
    SortKey best = WORST_KEY;
    for (uint32_t i = 0; i < size; i++) {
        SortKey entrant = sort_key_of(fitness, random_below(random, population));
        best = MIN(best, entrant);
    }
    return sort_key_slot(best);
}

static uint32_t parent(const Candidates *candidates, Random *random) {
    const lineal_settings *settings = candidates->settings;
    return tournament(candidates->fitness, settings->population, settings->tournament, random);
}

uint32_t pick_migrant(const lineal_settings *settings, Fitness fitness, Random *random) {
    return tournament(fitness, settings->population, MIGRANT_SELECTIVITY * settings->tournament,
                      random);
}

const Selector tournament_selector = {.parent = parent};
