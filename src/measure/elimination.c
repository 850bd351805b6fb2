/* Finding the fastest replica by successive elimination: those that are surely slower go early. */
#include "measure/replica.h"

#include "base/error.h"
#include <math.h>

enum { MOST_CHUNKS = 8192, FIRST_CUT = 5 };

/* Long enough that a replica's caches are its own for most of a chunk. */
static const double chunk_seconds = 0.004;

/* A replica goes once it is surely this much slower than the leader, or in generation 0 as soon as
 * it has taken several times as long as the first. */
static const double losing_margin = 0.05, patience_factor = 5, patience_seconds = 0.15;

typedef double ChunkTimes[MOST_CHUNKS];

/* Returns false once the time is up. */
static bool play_chunk(Replicas *replicas, ChunkTimes *times, size_t chunk) {
    const bool opening = lineal_run_progress(replicas->at->run)->generation < 0;
    for (size_t turn = 0; turn < replicas->count; turn++) {
        const size_t index = opening ? turn : replicas->order[turn];
        if (replicas->at[index].dropped)
            continue;
        times[index][chunk] = replica_play(
            replicas, index, true,
            opening && index ? patience_factor * times[0][chunk] + patience_seconds : INFINITY);
        if (times[index][chunk] == 0 && monotonic_now() >= replicas->deadline)
            return false;
        if (times[index][chunk] == 0)
            replica_drop(&replicas->at[index]);
    }
    return true;
}

/* Brings the savings of those that are left up to date, and returns the leader. */
static size_t score(Replicas *replicas, ChunkTimes *times, size_t chunks) {
    size_t leader = 0;
    for (size_t index = 0; index < replicas->count; index++) {
        Replica *replica = &replicas->at[index];
        if (!replica->dropped)
            replica->saving = paired_saving(times[0], times[index], chunks);
        if (!replica->dropped && replica->saving.value > replicas->at[leader].saving.value)
            leader = index;
    }
    return leader;
}

/* Returns whether any but the first is left. */
static bool cut(Replicas *replicas, ChunkTimes *times, size_t chunks) {
    const size_t leader = score(replicas, times, chunks);
    bool left = false;
    for (size_t index = 1; index < replicas->count; index++) {
        if (!replicas->at[index].dropped &&
            paired_saving(times[leader], times[index], chunks).high < -losing_margin)
            replica_drop(&replicas->at[index]);
        left |= !replicas->at[index].dropped;
    }
    return left;
}

lineal_status replicas_eliminate(Replicas *replicas, lineal_error *error) {
    assert(replicas->deadline && !replicas->profiler);
    ChunkTimes *times = calloc(replicas->count, sizeof *times);
    if (!times)
        return OUT_OF_MEMORY(error);
    replicas->chunk_seconds = chunk_seconds;
    size_t chunks = 0, next_cut = FIRST_CUT;
    while (chunks < MOST_CHUNKS && replicas_next_chunk(replicas) &&
           play_chunk(replicas, times, chunks))
        if (++chunks == next_cut) {
            next_cut += next_cut / 2;
            if (!cut(replicas, times, chunks))
                break;
        }
    score(replicas, times, chunks);
    free(times);
    return replicas_close(replicas, error);
}
