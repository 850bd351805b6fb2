/* Workers in virtual time. All run on the calling thread, each with a stack and a clock of its own.
 * A worker's clock advances by the time that its work takes. Before it claims work or meets the
 * others, it gives way to any whose clock is behind, so slices are claimed and stolen in the order
 * that as many cores would bring about. */
#pragma once

#include "pool/ledger.h"
#include "pool/topology.h"

typedef struct VirtualTime VirtualTime;

/* For the topology's workers. `transfer_seconds` is what a cache line takes from one core to
 * another on the same node. NULL without memory. */
VirtualTime *virtual_open(const Topology *topology, double transfer_seconds);
void virtual_close(VirtualTime *time);

/* Calls `body` for each worker, and returns when all are done. It must begin with virtual_resume
 * and end with a virtual_meet. `profiler` may be NULL. */
void virtual_run(VirtualTime *time, const causal_profiler *profiler,
                 void (*body)(uint32_t worker, void *context), void *context);

/* The rest is for the worker whose turn it is. This one starts a piece of work on its clock. */
void virtual_resume(VirtualTime *time, causal_thread *clock);

/* Ends the piece, and returns once no worker is behind. */
void virtual_take_turn(VirtualTime *time, causal_thread *clock);

/* Says what came of the claim before the piece: the slice of `owner` gave it work, or none did. */
void virtual_claimed(VirtualTime *time, uint32_t owner);
void virtual_found_none(VirtualTime *time);

/* Adds to the piece as if it had worked so long in a phase, which may be CAUSAL_OTHER. */
void virtual_spend(VirtualTime *time, int phase, double seconds);

/* As barrier_arrive and barrier_release. */
bool virtual_meet(VirtualTime *time, causal_thread *clock);
void virtual_release(VirtualTime *time, causal_thread *clock);

/* NULL if memory ran out. */
Ledger *virtual_ledger(VirtualTime *time);
