/* The best program of each size that a run has seen, and when its lowest loss fell. */
#pragma once

#include "base/common.h"
#include "pool/region.h"
#include "search/language.h"
#include <lineal/run.h>

/* Sizes and generations fall into bands: one each up to 16, and then eight to a doubling. */
enum { SIZE_BANDS = 80, GENERATION_BANDS = 512 };

static inline uint32_t band_of(uint64_t value) {
    int shift = 60 - __builtin_clzll(value | 8);
    return (uint32_t)(8 * (uint64_t)shift + (value >> shift));
}

typedef struct {
    lineal_instruction *code; /* room for the longest */
    uint32_t length, size;
    double loss;
    int64_t generation; /* -1 while the band is empty */
    uint32_t island;
} FrontEntry;

/* What two kinds of offspring have lately added to a front's worth, and the effort that follows.
 * Checkpoints hold these bytes. */
typedef struct {
    double worth, gains[2];
    double owed;      /* full walks for each slot, since the last generation of them */
    double walking;   /* their effort in the next generation; 0 if it is one of terms */
    double walked_at; /* that last generation */
} Payoff;

typedef struct {
    Payoff payoff;
    FrontEntry bands[SIZE_BANDS];
    uint32_t members[SIZE_BANDS], count; /* the bands that beat all smaller ones, smallest first */
    lineal_milestone milestones[GENERATION_BANDS];
    uint32_t milestone_count;
} Front;

/* Test region->failed afterwards. */
void front_open(Front *front, uint32_t longest, Region *region);
void front_empty(Front *front);

/* Whether a program with this loss would take the band. */
static inline bool front_wants(const Front *front, uint32_t band, double loss) {
    return loss < front->bands[band].loss || front->bands[band].generation < 0;
}

/* Copies the entry's code. */
void front_put(Front *front, uint32_t band, const FrontEntry *entry);

/* Puts it if it beats the band's own, the earlier generation and then the lower island winning a
 * tie. Fronts therefore merge alike in any order. */
void front_merge(Front *front, uint32_t band, const FrontEntry *entry);

/* Lists the members again, after any number of puts. */
void front_settle(Front *front);

static inline const FrontEntry *front_member(const Front *front, uint32_t index) {
    assert(index < front->count);
    return &front->bands[front->members[index]];
}

void front_add_milestone(Front *front, lineal_milestone milestone);
