/* Readouts that are kept across generations. */
#include "cache/terms.h"

/* For each program: its own and those of the offspring that an epoch brings. Only generation 0,
 * whose programs have nothing in common, also needs a column for each term. */
enum { READOUTS_PER_PROGRAM = 8 };

static size_t bytes_of_readouts(TermShape shape) {
    return READOUTS_PER_PROGRAM * (readout_bytes(shape.width, shape.fit_bytes) + sizeof(Snapshot));
}

size_t term_bytes_per_program(TermShape shape) {
    return bytes_of_readouts(shape) + (shape.width + READOUTS_PER_PROGRAM) *
                                          (shape.column_floats * sizeof(float) + sizeof(Snapshot));
}

TermArena term_arena_over(void *memory, size_t bytes, TermShape shape) {
    const double share = (double)bytes_of_readouts(shape) / (double)term_bytes_per_program(shape);
    const size_t first = (size_t)(share * (double)bytes) / CACHE_LINE_PAIR * CACHE_LINE_PAIR;
    return (TermArena){
        arena_over(memory, first, readout_bytes(shape.width, shape.fit_bytes) / sizeof(float)),
        arena_over((char *)memory + first, bytes - first, shape.column_floats)};
}

void readout_keep(const Readout *readout, uint64_t epoch) {
    if (!readout || readout->place->stamp == epoch)
        return;
    snapshot_keep(readout->place, epoch);
    for (uint32_t term = 0; term < readout->width; term++)
        snapshot_keep(readout->terms[term].column, epoch);
}
