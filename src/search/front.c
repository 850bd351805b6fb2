/* The best program of each size that a run has seen. */
#include "search/front.h"

#include "base/common.h"
#include <string.h>

void front_open(Front *front, uint32_t longest, Region *region) {
    lineal_instruction *code = region_take(region, ANY_NODE, SIZE_BANDS, longest * sizeof *code);
    for (size_t band = 0; code && band < SIZE_BANDS; band++)
        front->bands[band].code = code + band * longest;
    front_empty(front);
}

void front_empty(Front *front) {
    for (uint32_t band = 0; band < SIZE_BANDS; band++)
        front->bands[band] = (Champion){front->bands[band].code, 0, 0, INFINITY, -1};
    front->count = front->milestone_count = 0;
}

void front_put(Front *front, uint32_t band, const Champion *champion) {
    lineal_instruction *code = front->bands[band].code;
    memmove(code, champion->code, champion->length * sizeof *code);
    front->bands[band] = *champion;
    front->bands[band].code = code;
}

void front_merge(Front *front, uint32_t band, const Champion *champion) {
    const Champion *own = &front->bands[band];
    const bool earlier = champion->generation != own->generation
                             ? champion->generation < own->generation
                             : champion->island < own->island;
    if (champion->generation >= 0 &&
        (front_wants(front, band, champion->loss) || (champion->loss == own->loss && earlier)))
        front_put(front, band, champion);
}

void front_settle(Front *front) {
    front->count = 0;
    for (uint32_t band = 0; band < SIZE_BANDS; band++) {
        const Champion *champion = &front->bands[band];
        if (champion->generation >= 0 &&
            (!front->count || champion->loss < front_member(front, front->count - 1)->loss))
            front->members[front->count++] = band;
    }
}

void front_add_milestone(Front *front, lineal_milestone milestone) {
    uint32_t count = front->milestone_count;
    if (count && band_of((uint64_t)front->milestones[count - 1].generation) ==
                     band_of((uint64_t)milestone.generation))
        count--;
    count = MIN(count, GENERATION_BANDS - 1);
    front->milestones[count] = milestone;
    front->milestone_count = count + 1;
}
