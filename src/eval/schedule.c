/* Ordering the programs that are left to run, and cutting them into a slice for each worker. */
#include "eval/state.h"

/* Instructions times rows in the smallest claim: a few microseconds. */
enum { GRAIN_WORK = 1 << 17 };

/* A counting sort of programs by their parents' ranks. Generation after generation, that is a
 * depth-first walk of the family tree: relatives end up side by side, and with the worker that had
 * their parent. */
static void rank_by_family(Engine *engine) {
    const ProgramSet *previous = &engine->previous;
    const int32_t *parents = engine->schedule.parents;
    uint32_t *ranks = engine->current.ranks, *bins = engine->schedule.bins;
    memset(bins, 0, (previous->count + 2) * sizeof *bins);
    for (uint32_t slot = 0; slot < engine->current.count; slot++) {
        ranks[slot] = parents[slot] < 0 ? previous->count : previous->ranks[parents[slot]];
        bins[ranks[slot] + 1]++;
    }
    for (uint32_t bin = 0; bin < previous->count; bin++)
        bins[bin + 1] += bins[bin];
    for (uint32_t slot = 0; slot < engine->current.count; slot++) {
        ranks[slot] = bins[ranks[slot]]++;
        engine->schedule.order[ranks[slot]] = slot;
    }
}

/* Returns the cost of all that is pending. Without a cache, slots keep their order, so that a
 * worker mostly runs the programs that it has just written. */
static uint64_t list_pending(Engine *engine) {
    Schedule *schedule = &engine->schedule;
    bool by_family = engine->now.cache.sharing || engine->now.cache.points;
    if (by_family)
        rank_by_family(engine);
    uint64_t total = 0;
    uint32_t pending = 0;
    for (uint32_t rank = 0; rank < engine->current.count; rank++) {
        uint32_t slot = by_family ? schedule->order[rank] : rank;
        engine->current.ranks[slot] = rank;
        schedule->order[pending] = slot;
        pending += schedule->costs[slot] != 0;
        total += schedule->costs[slot];
    }
    schedule->pending = pending;
    return total;
}

static void cut_programs(Engine *engine, uint64_t total) {
    Schedule *schedule = &engine->schedule;
    uint32_t workers = pool_active(engine->pool), end = 0;
    uint64_t assigned = 0;
    for (uint32_t index = 0; index < workers; index++) {
        uint32_t begin = end;
        uint64_t goal = total * (index + 1) / workers;
        while (assigned < goal && index + 1 < workers)
            assigned += schedule->costs[schedule->order[end++]];
        pool_worker(engine->pool, index)->slice.left =
            (Range){begin, index + 1 < workers ? end : schedule->pending};
    }
    uint64_t work = MAX(total * engine->columns->rows / MAX(schedule->pending, 1), 1);
    schedule->grain = workers == 1 ? UINT32_MAX : (uint32_t)howmany(GRAIN_WORK, work);
}

/* Several workers then fill each snapshot, so traces are planned before any of them starts. */
static void cut_rows(Engine *engine) {
    Schedule *schedule = &engine->schedule;
    uint32_t workers = pool_active(engine->pool);
    pool_deal(engine->pool, engine->segments);
    schedule->grain = 1;
    for (uint32_t i = 0; engine->rules.points && i < schedule->pending; i++)
        engine_plan_trace(engine, &engine->locals[i % workers], schedule->order[i]);
}

void schedule_generation(Engine *engine) {
    Schedule *schedule = &engine->schedule;
    uint64_t total = list_pending(engine);
    uint32_t workers = pool_active(engine->pool);
    schedule->by_rows = workers > 1 && !engine->has_readout &&
                        schedule->pending < FEW_PROGRAMS * workers &&
                        engine->segments > MAX(schedule->pending / 2, 1);
    if (schedule->by_rows)
        cut_rows(engine);
    else
        cut_programs(engine, total);
}
