/* Elites and tournaments. */
#include "search/selection.h"

/* Moves the last standing to its sorted place, and returns that. It has no branch to mispredict. */
static uint32_t partition(Standing *standings, uint32_t count) {
    const Standing pivot = standings[count - 1];
    uint32_t better = 0;
    for (uint32_t i = 0; i < count; i++) {
        Standing standing = standings[i];
        standings[i] = standings[better];
        standings[better] = standing;
        better += standing <= pivot;
    }
    return better - 1;
}

void keep_best(Standing *standings, uint32_t count, uint32_t wanted) {
    Random random = {count};
    while (count > 1) {
        uint32_t chosen = random_below(&random, count);
        Standing pivot = standings[chosen];
        standings[chosen] = standings[count - 1];
        standings[count - 1] = pivot;
        uint32_t settled = partition(standings, count) + 1;
        if (settled == wanted)
            return;
        if (settled > wanted) {
            count = settled - 1;
        } else {
            standings += settled;
            count -= settled;
            wanted -= settled;
        }
    }
}

uint32_t shortlist(Fitness fitness, Range share, Standing bound, uint32_t wanted, Standing *list) {
    uint32_t count = 0;
    for (uint32_t slot = share.begin; slot < share.end; slot++) {
        list[count] = standing_of(fitness, slot);
        count += list[count] <= bound;
    }
    if (count > wanted)
        keep_best(list, count, wanted);
    return MIN(count, wanted);
}

uint32_t tournament(Fitness fitness, uint32_t population, uint32_t size, Random *random) {
    Standing best = WORST_STANDING;
    for (uint32_t i = 0; i < size; i++) {
        Standing entrant = standing_of(fitness, random_below(random, population));
        best = MIN(best, entrant);
    }
    return standing_slot(best);
}
