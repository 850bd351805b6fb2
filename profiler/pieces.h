/* Cutting a long trial into pieces at calls of causal_advance, so that its repetition can hold an
 * experiment in each. */
#pragma once

#include "profiler.h"

enum { MOST_PIECES = 512 };

/* What all threads have done by one moment, in seconds, with the work under way. */
typedef struct {
    uint64_t at;
    double busy;               /* working or serving delays */
    double worked[SLOT_COUNT]; /* a parent does not include its parts */
} Totals;

/* Both trials count as one unit. The study sets the experiment's phase and speedup. */
typedef struct {
    uint64_t start; /* the sum of causal_advance's amounts at which it begins */
    causal_trial baseline, experiment;
} Piece;

struct Pieces {
    pthread_mutex_t lock;
    bool replaying;
    _Atomic uint64_t done; /* the sum of the amounts so far */
    _Atomic uint64_t next; /* the time of the next cut, or in a replay its sum of amounts */
    uint64_t shortest;     /* nanoseconds of the next piece */
    Totals last;           /* at the last cut */
    size_t cuts;           /* made in this trial */

    size_t count;   /* of the baseline's whole pieces */
    uint64_t total; /* of the baseline's amounts */
    Piece list[MOST_PIECES + 1];
};

/* Call either before a trial, and pieces_end after it. The first cuts a baseline up, and the second
 * switches between the pieces' experiments. */
void pieces_cut(Pieces *pieces, causal_profiler *profiler);
void pieces_replay(Pieces *pieces, causal_profiler *profiler);
/* Returns the number of pieces that the trial finished. */
size_t pieces_end(Pieces *pieces, causal_profiler *profiler);
