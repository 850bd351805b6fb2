/* Advancing a run, and telling how far it is. */
#include "search/run.h"

#include "search/phases.h"
#include "search/ranks.h"
#include <inttypes.h>
#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t time_after(double seconds) {
    return causal_now() + (uint64_t)(MIN(MAX(seconds, 0), 1e9) * 1e9);
}

void run_evolve(lineal_run *run, uint64_t generations) {
    double limit = has_ranks(run) ? 0 : run->engine.settings.time_limit;
    double grace = run->progress.generation < 0 ? run->grace : 0;
    run->engine.deadline = limit > 0 ? time_after(limit + grace - run->progress.seconds) : 0;
    for (uint32_t island = 0; run->progress.generation < 0 && island <= run->island_count; island++)
        front_empty(island < run->island_count ? &run->islands[island].front : &run->front);
    run->generations_left = generations;
    do {
        run->going = true;
        pool_employ(run->engine.pool, run->engine.next.version.threads);
        pool_run(run->engine.pool, evolve_generations, run);
    } while (run->regrouping);
    uint64_t end = run->engine.abandoned ? causal_now() : run->ended_at;
    run->progress.seconds += (double)(end - run->started_at) * 1e-9;
}

void run_restore(lineal_run *run, int64_t generation) {
    Engine *engine = &run->engine;
    causal_profiler *profiler = pool_profiler(engine->pool);
    run->progress.generation = generation - 1;
    run->generations_left = 1;
    run->going = run->restoring = true;
    pool_use_profiler(engine->pool, NULL);
    pool_run(engine->pool, evolve_generations, run);
    pool_use_profiler(engine->pool, profiler);
    run->restoring = false;
    run_note_fronts(run);
    for (uint32_t index = 0; index < pool_size(engine->pool); index++)
        engine->desks[index].work = engine->desks[index].settled = (lineal_work){0};
    engine->stages[0].first = (uint64_t)generation;
    for (size_t stage = 1; stage < engine->stage_count; stage++)
        engine->stages[stage].first += (uint64_t)generation;
    if (has_ranks(run))
        ranks_share(run);
}

lineal_status lineal_run_advance(lineal_run *run, uint64_t generations, double seconds) {
    if (run->progress.finished)
        return LINEAL_OK;
    generations = generations ? generations : UINT64_MAX;
    if (has_ranks(run))
        return ranks_advance(run, generations, seconds);
    run->pause_at = seconds > 0 ? time_after(seconds) : 0;
    /* Generation 0 has a deadline of its own. */
    bool first_alone = run->progress.generation < 0 && run->engine.settings.time_limit > 0;
    run_evolve(run, first_alone ? 1 : generations);
    if (first_alone && generations > 1 && !run->engine.abandoned && !run->progress.finished)
        run_evolve(run, generations - 1);
    if (!run->engine.abandoned)
        return LINEAL_OK;
    if (run->progress.generation < 0)
        salvage_first_generation(run);
    if (atomic_exchange(&run->engine.interrupted, false))
        return LINEAL_INTERRUPTED;
    run->progress.finished = true;
    return LINEAL_OK;
}

void lineal_run_interrupt(lineal_run *run) {
    *(has_ranks(run) ? &run->stop_wanted : &run->engine.interrupted) = true;
}

double loss_for_user(const lineal_run *run, double loss) {
    double scale = has_readout(run) ? run->problem.scales[run->table->features] : 1;
    return run->engine.scoring.loss == LOSS_SQUARED ? loss / scale / scale : loss / scale;
}

void run_note_fronts(lineal_run *run) {
    Front *front = &run->front;
    for (Island *island = run->islands; island < run->islands + run->island_count; island++) {
        front_settle(&island->front);
        for (uint32_t band = 0; band < SIZE_BANDS; band++)
            front_merge(front, band, &island->front.bands[band]);
    }
    front_settle(front);
    run->has_chosen = false;
    if (!front->count)
        return;
    const Champion *best = front_member(front, front->count - 1);
    lineal_progress *progress = &run->progress;
    progress->best_loss = loss_for_user(run, best->loss);
    progress->best_size = best->size;
    progress->best_generation = best->generation;
    if (!front->milestone_count ||
        progress->best_loss < front->milestones[front->milestone_count - 1].loss)
        front_add_milestone(front,
                            (lineal_milestone){best->generation, progress->best_loss, best->size});
}

const lineal_milestone *lineal_run_milestone(const lineal_run *run, size_t index) {
    return index < run->front.milestone_count ? &run->front.milestones[index] : NULL;
}

const lineal_progress *lineal_run_progress(const lineal_run *run) {
    return &run->progress;
}

/* The profiler counts migration within a generation as other. */
lineal_work run_own_work(lineal_run *run) {
    lineal_work work = *engine_work(&run->engine);
    work.migrate = (double)(run->migration_nanoseconds + run->meeting_nanoseconds) * 1e-9;
    work.other = fmax(work.other - (double)run->migration_nanoseconds * 1e-9, 0);
    return work;
}

const lineal_work *lineal_run_work(lineal_run *run) {
    if (!has_ranks(run))
        run->work = run_own_work(run);
    return &run->work;
}

const lineal_stage *lineal_run_stage(const lineal_run *run, size_t index) {
    return engine_stage(&run->engine, index);
}

const lineal_settings *lineal_run_settings(const lineal_run *run) {
    return &run->engine.settings;
}

void run_digest_islands(lineal_run *run) {
    const Cohort *cohort = &run->engine.current;
    for (uint32_t island = 0, slot = 0; island < run->island_count; island++) {
        XXH3_state_t state;
        XXH3_INITSTATE(&state);
        XXH3_128bits_reset(&state);
        for (; slot < MIN((island + 1) * run->island_size, cohort->count); slot++) {
            const Entry *entry = &cohort->entries[slot];
            XXH3_128bits_update(&state, &entry->length, sizeof entry->length);
            XXH3_128bits_update(&state, entry->code, entry->length * sizeof *entry->code);
            XXH3_128bits_update(&state, &cohort->losses[slot], sizeof(double));
        }
        const XXH128_hash_t hash = XXH3_128bits_digest(&state);
        memcpy(&run->island_digests[run->first_island + island], &hash, sizeof hash);
    }
}

const char *lineal_run_digest(lineal_run *run) {
    if (!has_ranks(run))
        run_digest_islands(run);
    const XXH128_hash_t hash = XXH3_128bits(
        run->island_digests, (size_t)run->engine.settings.islands * sizeof(IslandDigest));
    snprintf(run->digest, sizeof run->digest, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return run->digest;
}
