/* The generation loop that every worker runs: copy, interpret, select. */
#include "evolve/run.h"

#include "program/instruction.h"

/* The streams of one generation's slots branch from this. There is one island, number 0. */
static Random generation_stream(const lineal_run *run, int64_t generation) {
    Random island = random_branch((Random){(uint64_t)run->engine.settings.seed}, 0);
    return random_branch(island, (uint64_t)generation);
}

static Program parent_program(const lineal_run *run, uint32_t slot) {
    const Entry *entry = &run->engine.previous.entries[slot];
    return (Program){entry->code, entry->length};
}

/* Writes the slot's next program, and returns its length. */
static uint32_t breed(const lineal_run *run, uint32_t slot, lineal_instruction *child,
                      int32_t *parent_slot) {
    Choice choice = run->choices[slot];
    if (run->elites && standing_of(run->engine.previous.losses, slot) <= run->worst_elite)
        choice = (Choice){.parent = slot, .breeding = BY_COPY};
    *parent_slot = (int32_t)choice.parent;
    Program parent = parent_program(run, choice.parent);
    if (choice.breeding == BY_CROSSOVER)
        return vary_by_crossover(&run->language, &choice.random, parent,
                                 parent_program(run, choice.mate), child);
    if (choice.breeding == BY_MUTATION)
        return vary_by_mutation(&run->language, &choice.random, parent, child);
    memcpy(child, parent.code, parent.length * sizeof *child);
    return parent.length;
}

static void copy_phase(lineal_run *run, const Worker *worker, Range share) {
    int64_t generation = run->progress.generation + 1;
    for (uint32_t slot = share.begin; slot < share.end; slot++) {
        size_t offset = (size_t)slot * run->language.longest;
        lineal_instruction *child = run->programs[generation % 2] + offset;
        int32_t parent = -1;
        uint32_t length;
        if (generation) {
            if (slot + 1 < share.end) {
                Program next = parent_program(run, run->choices[slot + 1].parent);
                prefetch_code(next.code, next.length);
            }
            length = breed(run, slot, child, &parent);
        } else {
            Random random = random_branch(generation_stream(run, 0), slot);
            length = vary_randomly(&run->language, &random, child);
        }
        engine_admit(&run->engine, worker, slot, child, length, run->spare + offset, parent);
    }
}

/* Leaves everything as it was, the accounts too. */
static void copy_again(lineal_run *run, const Worker *worker, Range share) {
    lineal_work *work = &run->engine.desks[worker->index].work, once = *work;
    for (uint32_t pass = 0; pass < run->redundant_copies; pass++)
        copy_phase(run, worker, share);
    *work = once;
}

/* Every slot gets a choice, since the elites are known only when all shortlists are. The last
 * elites are still there, so no program worse than all of them can be one now. */
static void select_phase(lineal_run *run, const Worker *worker, Range share) {
    const lineal_settings *settings = &run->engine.settings;
    const double *losses = run->engine.current.losses;
    run->shortlist_size[worker->index] =
        shortlist(losses, share, run->elites ? run->worst_elite : WORST_STANDING,
                  MAX(run->elites, 1), run->shortlists + share.begin);

    const Random stream = generation_stream(run, run->progress.generation + 2);
    for (uint32_t slot = share.begin; slot < share.end; slot++) {
        Choice choice = {.random = random_branch(stream, slot)};
        double draw = random_unit(&choice.random) * (1 - settings->elitism);
        choice.breeding = draw < settings->crossover                        ? BY_CROSSOVER
                          : draw < settings->crossover + settings->mutation ? BY_MUTATION
                                                                            : BY_COPY;
        choice.parent = tournament(losses, run->population, settings->tournament, &choice.random);
        if (choice.breeding == BY_CROSSOVER)
            choice.mate = tournament(losses, run->population, settings->tournament, &choice.random);
        run->choices[slot] = choice;
    }
}

/* Finds the worst elite, and returns the slot of the best program. */
static uint32_t merge_shortlists(lineal_run *run) {
    Pool *pool = run->engine.pool;
    Standing *merged = run->shortlists, best = WORST_STANDING;
    uint32_t count = 0;
    for (uint32_t index = 0; index < pool_active(pool); index++) {
        const Standing *list = merged + pool_share(pool_worker(pool, index), run->population).begin;
        for (uint32_t i = 0; i < run->shortlist_size[index]; i++) {
            best = MIN(best, list[i]);
            merged[count++] = list[i];
        }
    }
    if (run->elites) {
        keep_best(merged, count, run->elites);
        run->worst_elite = merged[run->elites - 1];
    }
    return standing_slot(best);
}

/* Its introns are found afresh, so that the result does not depend on --skip-introns. */
static void note_best(lineal_run *run, uint32_t slot) {
    const Engine *engine = &run->engine;
    lineal_progress *progress = &run->progress;
    if (progress->best && engine->current.losses[slot] >= progress->best_loss)
        return;
    const Entry *entry = &engine->current.entries[slot];
    RegisterSet live_registers = engine->rules.outputs;
    lineal_instruction *end = run->best + entry->length;
    progress->best_length =
        keep_effective(entry->code, entry->length, engine->rules.registers, &live_registers, end);
    progress->best = end - progress->best_length;
    progress->best_loss = engine->current.losses[slot];
    progress->best_generation = progress->generation;
}

static void begin_first(Worker *worker, void *context) {
    lineal_run *run = context;
    causal_progress(worker->clock);
    run->engine.began_at = causal_now();
    if (!run->regrouping)
        run->started_at = run->engine.began_at;
    run->regrouping = false;
    engine_begin(&run->engine, run->population);
}

static void end_generation(Worker *worker, void *context) {
    lineal_run *run = context;
    uint32_t best = merge_shortlists(run);
    causal_phase(worker->clock, CAUSAL_OTHER);
    run->progress.generation++;
    note_best(run, best);
    run->progress.finished = run->progress.generation == run->engine.settings.generations;
    uint64_t now = run->engine.began_at = causal_now();
    run->going = !run->progress.finished && --run->generations_left &&
                 !(run->pause_at && now >= run->pause_at);
    causal_progress(worker->clock);
    run->regrouping =
        run->going && run->engine.next.version.threads != pool_active(run->engine.pool);
    run->going = run->going && !run->regrouping;
    if (run->going)
        engine_begin(&run->engine, run->population);
    else
        run->ended_at = causal_now();
}

void evolve_generations(Worker *worker, void *context) {
    lineal_run *run = context;
    const Range share = pool_share(worker, run->population);
    for (pool_sync(worker, begin_first, run); run->going; pool_sync(worker, end_generation, run)) {
        causal_phase(worker->clock, PHASE_COPY);
        copy_phase(run, worker, share);
        if (run->redundant_copies)
            copy_again(run, worker, share);
        if (!engine_score(&run->engine, worker))
            return;
        causal_phase(worker->clock, PHASE_SELECT);
        for (uint32_t pass = 0; pass <= run->redundant_rankings; pass++)
            select_phase(run, worker, share);
    }
}
