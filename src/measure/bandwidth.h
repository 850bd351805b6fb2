/* How much of the machine's memory bandwidth a run uses. Workers that serve their delays at the
 * same moments never free the bus for each other, so phase times alone would not show a full one.
 */
#pragma once

#include "search/experiment.h"

/* Adds about how many bytes each phase has moved to and from main memory since `before`, which was
 * `generations` ago. Whatever fits the last-level cache counts as none. False without memory. */
bool add_memory_traffic(double bytes[PHASE_COUNT], lineal_run *run, const lineal_work *before,
                        uint64_t generations);

/* About how many bytes of columns the run has read and written so far, whichever cache held them.
 * NaN without memory. */
double column_traffic(lineal_run *run, uint64_t generations);

/* Bytes a second that all workers together read from main memory; NaN without memory. */
double stream_rate(Pool *pool);

/* Reads one 8-byte word in every `stride` bytes of a block. */
void read_words(const void *block, size_t bytes, size_t stride);
