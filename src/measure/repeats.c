/* Timing whole runs under several settings, interleaved so that noise falls on all alike. */
#include "measure/replica.h"

#include <math.h>

/* Long beside refilling the caches and waking the workers, and short beside a neighbour's bursts.
 */
static const double chunk_seconds = 0.01;

static void run_once(Replicas *replicas, size_t repeat) {
    lineal_work skipped[MOST_REPLICAS] = {0};
    for (bool first = true; first || !lineal_run_progress(replicas->at->run)->finished;
         first = false) {
        if (!replicas_next_chunk(replicas)) {
            replicas->status = replicas->status ? replicas->status : LINEAL_INTERRUPTED;
            return;
        }
        Scheduled last = replicas->watches_scheduler ? scheduled_so_far() : (Scheduled){0};
        for (const size_t *index = replicas->order; index < replicas->order + replicas->count;
             index++) {
            Replica *replica = &replicas->at[*index];
            const double seconds = replica_play(replicas, *index, true, INFINITY);
            replica->seconds[repeat] = first ? 0 : replica->seconds[repeat];
            replica->scheduled = first ? (Scheduled){0} : replica->scheduled;
            if (replicas->watches_scheduler)
                scheduled_add_since(&replica->scheduled, &last);
            if (first && replicas->without_generation_0)
                skipped[*index] = *lineal_run_work(replica->run);
            else
                replica->seconds[repeat] += seconds;
        }
    }
    for (size_t index = 0; index < replicas->count; index++) {
        lineal_work *work = &replicas->at[index].work;
        *work = *lineal_run_work(replicas->at[index].run);
        work->nominal -= skipped[index].nominal;
        work->executed -= skipped[index].executed;
        work->interpret -= skipped[index].interpret;
    }
}

lineal_status replicas_repeat(Replicas *replicas, lineal_error *error) {
    assert(replicas->count && replicas->repeats <= MOST_REPEATS);
    replicas->chunk_seconds = chunk_seconds;
    for (size_t repeat = 0; !replicas->status && repeat < replicas->repeats; repeat++)
        run_once(replicas, repeat);
    return replicas_close(replicas, error);
}

lineal_estimate replica_speedup(const Replicas *replicas, size_t baseline, size_t index) {
    double ratios[MOST_REPEATS];
    for (size_t repeat = 0; repeat < replicas->repeats; repeat++)
        ratios[repeat] =
            replicas->at[baseline].seconds[repeat] / replicas->at[index].seconds[repeat];
    return median_of(ratios, replicas->repeats);
}

lineal_estimate replica_seconds(const Replicas *replicas, size_t index) {
    Replica sorted = replicas->at[index];
    return median_of(sorted.seconds, replicas->repeats);
}
