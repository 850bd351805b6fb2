/* The accounts of workers in virtual time. */
#include "pool/ledger.h"

#include "base/common.h"
#include <string.h>

/* When the last worker is done, if `phase` takes the share `speedup` less time. A claimed piece
 * goes to the worker that is free first, as it did when it was timed. */
static double replay(const WorkPiece *pieces, size_t count, double *clocks, uint32_t workers,
                     int phase, double speedup) {
    double end = 0;
    for (uint32_t worker = 0; worker < workers; worker++)
        clocks[worker] = 0;
    for (const WorkPiece *piece = pieces; piece < pieces + count; piece++) {
        double *clock = &clocks[piece->worker];
        for (uint32_t worker = 0; piece->claimed && worker < workers; worker++)
            clock = clocks[worker] < *clock ? &clocks[worker] : clock;
        *clock += piece->seconds - speedup * piece->phases[phase];
        end = MAX(end, *clock);
    }
    return end;
}

void ledger_add_parallel(Ledger *ledger, const WorkPiece *pieces, size_t count, double *clocks,
                         uint32_t workers) {
    const double end = replay(pieces, count, clocks, workers, 0, 0);
    ledger->elapsed += end;
    for (size_t i = 0; i < count; i++)
        ledger->worked += pieces[i].seconds;
    for (int phase = 0; phase < PHASE_AND_PART_COUNT; phase++) {
        double seconds = 0;
        for (size_t i = 0; i < count; i++)
            seconds += pieces[i].phases[phase];
        ledger->phases[phase] += seconds;
        for (int step = 1; seconds > 0 && step < CAUSAL_SPEEDUPS; step++)
            ledger->saved[phase][step] +=
                end - replay(pieces, count, clocks, workers, phase, (double)step / CAUSAL_SPEEDUPS);
    }
}

void ledger_add_serial(Ledger *ledger, const WorkPiece *piece) {
    WorkPiece alone = *piece;
    alone.worker = 0;
    ledger_add_parallel(ledger, &alone, 1, &(double){0}, 1);
    ledger->serial += piece->seconds;
}

void ledger_add_barrier(Ledger *ledger, double seconds) {
    ledger->elapsed += seconds;
    ledger->barriers += seconds;
}
