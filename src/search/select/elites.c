/* Finding the elites, by Hoare's quickselect. */
#include "search/select/fitness.h"

/* Lomuto's partition, without a branch: moves the last key to its sorted place, which it returns.
 */
static uint32_t partition(SortKey *keys, uint32_t count) {
    const SortKey pivot = keys[count - 1];
    uint32_t better = 0;
    for (uint32_t i = 0; i < count; i++) {
        SortKey key = keys[i];
        keys[i] = keys[better];
        keys[better] = key;
        better += key <= pivot;
    }
    return better - 1;
}

void keep_best(SortKey *keys, uint32_t count, uint32_t wanted) {
    assert(wanted && wanted <= count);
    Random random = {count};
    while (count > 1) {
        uint32_t chosen = random_below(&random, count);
        SortKey pivot = keys[chosen];
        keys[chosen] = keys[count - 1];
        keys[count - 1] = pivot;
        uint32_t settled = partition(keys, count) + 1;
        if (settled == wanted)
            return;
        if (settled > wanted) {
            count = settled - 1;
        } else {
            keys += settled;
            count -= settled;
            wanted -= settled;
        }
    }
}

uint32_t shortlist(Fitness fitness, Range share, SortKey bound, uint32_t wanted, SortKey *list) {
    uint32_t count = 0;
    for (uint32_t slot = share.begin; slot < share.end; slot++) {
        list[count] = sort_key_of(fitness, slot);
        count += list[count] <= bound;
    }
    if (count > wanted)
        keep_best(list, count, wanted);
    return MIN(count, wanted);
}
