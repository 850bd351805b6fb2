/* The best program of each size that a run has seen. */
#include "search/select/front.h"

void front_open(Front *front, uint32_t longest, Region *region) {
    lineal_instruction *code = region_take(region, ANY_NODE, SIZE_BANDS, longest * sizeof *code);
    for (size_t band = 0; code && band < SIZE_BANDS; band++)
        front->bands[band].code = code + band * longest;
    front_empty(front);
}

void front_empty(Front *front) {
    for (uint32_t band = 0; band < SIZE_BANDS; band++)
        front->bands[band] = (FrontEntry){front->bands[band].code, 0, 0, INFINITY, -1};
    front->count = front->milestone_count = 0;
    front->payoff = (Payoff){0};
}

void front_put(Front *front, uint32_t band, const FrontEntry *entry) {
    assert(band < SIZE_BANDS);
    lineal_instruction *code = front->bands[band].code;
    memmove(code, entry->code, entry->length * sizeof *code);
    front->bands[band] = *entry;
    front->bands[band].code = code;
}

void front_merge(Front *front, uint32_t band, const FrontEntry *entry) {
    const FrontEntry *own = &front->bands[band];
    const bool earlier = entry->generation != own->generation ? entry->generation < own->generation
                                                              : entry->island < own->island;
    if (entry->generation >= 0 &&
        (front_wants(front, band, entry->loss) || (entry->loss == own->loss && earlier)))
        front_put(front, band, entry);
}

void front_settle(Front *front) {
    front->count = 0;
    for (uint32_t band = 0; band < SIZE_BANDS; band++) {
        const FrontEntry *entry = &front->bands[band];
        if (entry->generation >= 0 &&
            (!front->count || entry->loss < front_member(front, front->count - 1)->loss))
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
