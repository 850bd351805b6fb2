/* What it costs workers to talk to each other. */
#include "measure/transfer.h"

#include "measure/statistics.h"
#include "pool/pool.h"
#include <math.h>

enum { LAPS = 15, MEETINGS = 200 };

/* The last worker's arrival, its release, and the other's reading of that. */
enum { TRANSFERS_IN_MEETING = 3 };

/* A meeting that takes longer has waited for a CPU. */
static const double longest_meeting = 5e-6;

static void meet(Worker *worker, void *context) {
    double *laps = context;
    for (int lap = 0; lap < LAPS; lap++) {
        const uint64_t start = monotonic_now();
        for (int meeting = 0; meeting < MEETINGS; meeting++)
            pool_sync(worker, NULL, NULL);
        if (!worker->index)
            laps[lap] = seconds_since(start) / MEETINGS;
    }
}

double measure_transfer(void) {
    lineal_settings settings = settings_or_defaults(NULL);
    settings.threads = 2;
    settings.pin = ON;
    settings.placement = PLACEMENT_COMPACT;
    Pool *pool;
    if (pool_create(&settings, &pool, NULL))
        return NAN;
    double laps[LAPS], seconds = NAN;
    if (!pool_topology(pool)->machine.oversubscribed) {
        pool_use_profiler(pool, NULL);
        pool_run(pool, meet, laps);
        seconds = median_of(laps, LAPS).value;
    }
    pool_destroy(pool);
    return seconds < longest_meeting ? seconds / TRANSFERS_IN_MEETING : NAN;
}
