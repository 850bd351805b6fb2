/* The accounts of workers in virtual time: where their time went, and how long the same pieces of
 * work would take if one phase were faster. */
#pragma once

#include "pool/phases.h"

/* What one worker did from one claim or barrier to the next, in seconds. */
typedef struct {
    uint32_t worker;
    bool claimed; /* any worker could have had it */
    double seconds, phases[PHASE_AND_PART_COUNT];
} WorkPiece;

/* Seconds. Start from zero. */
typedef struct {
    double elapsed;
    double worked, phases[PHASE_AND_PART_COUNT]; /* summed over the workers */
    double serial, barriers;                     /* of `elapsed` */
    /* Of `elapsed`, if a phase or part took 0, 10, ... 90% less time. */
    double saved[PHASE_AND_PART_COUNT][CAUSAL_SPEEDUPS];
} Ledger;

/* Books what lay between two barriers: its pieces, in the order in which they began. `clocks` is
 * scratch for each worker. */
void ledger_add_parallel(Ledger *ledger, const WorkPiece *pieces, size_t count, double *clocks,
                         uint32_t workers);

/* Books a piece during which all other workers waited. */
void ledger_add_serial(Ledger *ledger, const WorkPiece *piece);
void ledger_add_barrier(Ledger *ledger, double seconds);
