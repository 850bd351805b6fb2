/* The generation loop that every worker runs: copy, interpret, select. */
#include "evolve/run.h"

#include "program/instruction.h"

/* Of the offspring under a readout. It keeps the small end of the front improving. */
static const double front_share = 0.1;

/* The streams of one generation's slots branch from this. There is one island, number 0. */
static Random generation_stream(const lineal_run *run, int64_t generation) {
    Random island = random_branch((Random){(uint64_t)run->engine.settings.seed}, 0);
    return random_branch(island, (uint64_t)generation);
}

static Program program_in(const Cohort *cohort, uint32_t slot) {
    return (Program){cohort->entries[slot].code, cohort->entries[slot].length};
}

static Fitness fitness_in(const lineal_run *run, const Cohort *cohort, int64_t generation) {
    return (Fitness){cohort->losses, run->handicaps[generation % 2], run->loss_floor};
}

/* What select chose for a slot, unless an elite keeps it. */
static Choice choice_for(const lineal_run *run, uint32_t slot) {
    const Fitness fitness = fitness_in(run, &run->engine.previous, run->progress.generation);
    return run->elites && standing_of(fitness, slot) <= run->worst_elite
               ? (Choice){.parent = slot, .breeding = BY_COPY}
               : run->choices[slot];
}

static Program parent_of(const lineal_run *run, const Choice *choice) {
    if (!choice->from_front)
        return program_in(&run->engine.previous, choice->parent);
    const Champion *champion = front_member(&run->front, choice->parent % run->front.count);
    return (Program){champion->code, champion->length};
}

static lineal_instruction *child_in(const lineal_run *run, uint32_t slot) {
    return run->programs[(run->progress.generation + 1) % 2] + (size_t)slot * run->language.longest;
}

/* Writes the offspring that are bred by refinement. It runs programs, so it counts as interpret. */
static void refine(const lineal_run *run, const Worker *worker, Range share) {
    for (uint32_t slot = share.begin; slot < share.end; slot++) {
        if (run->choices[slot].breeding != BY_REFINEMENT)
            continue;
        Choice choice = choice_for(run, slot);
        const Program parent = parent_of(run, &choice);
        memcpy(child_in(run, slot), parent.code, parent.length * sizeof *parent.code);
        if (choice.breeding == BY_REFINEMENT)
            workshop_refine(&run->workshops[worker->index], &run->language,
                            &run->engine.columns[worker->index], &choice.random,
                            child_in(run, slot), parent.length);
    }
}

/* Writes the slot's next program, and returns its length. */
static uint32_t breed(const lineal_run *run, uint32_t slot, lineal_instruction *child,
                      int32_t *parent_slot) {
    Choice choice = choice_for(run, slot);
    *parent_slot = choice.from_front ? -1 : (int32_t)choice.parent;
    const Program parent = parent_of(run, &choice);
    if (choice.breeding == BY_CROSSOVER)
        return (has_readout(run) ? terms_by_crossover : vary_by_crossover)(
            &run->language, &choice.random, parent, program_in(&run->engine.previous, choice.mate),
            child);
    if (choice.breeding == BY_MUTATION)
        return (has_readout(run) ? terms_by_mutation
                                 : vary_by_mutation)(&run->language, &choice.random, parent, child);
    if (choice.breeding == BY_COPY)
        memcpy(child, parent.code, parent.length * sizeof *child);
    return parent.length;
}

static void copy_phase(lineal_run *run, const Worker *worker, Range share) {
    int64_t generation = run->progress.generation + 1;
    for (uint32_t slot = share.begin; slot < share.end; slot++) {
        lineal_instruction *child = child_in(run, slot);
        int32_t parent = -1;
        uint32_t length;
        if (run->restoring) {
            length = run->sizes[slot];
        } else if (generation) {
            if (slot + 1 < share.end) {
                Program next = parent_of(run, &run->choices[slot + 1]);
                prefetch_code(next.code, next.length);
            }
            length = breed(run, slot, child, &parent);
        } else {
            Random random = random_branch(generation_stream(run, 0), slot);
            length =
                (has_readout(run) ? terms_randomly : vary_randomly)(&run->language, &random, child);
            run->engine.current.losses[slot] = INFINITY; /* in case it is never scored */
        }
        if (has_readout(run)) {
            run->sizes[slot] = terms_size(&run->language, (Program){child, length});
            run->handicaps[generation % 2][slot] = handicap_for(run, run->sizes[slot]);
        }
        engine_admit(&run->engine, worker, slot, child, length,
                     run->spare + (size_t)slot * run->language.longest, parent);
    }
}

/* Leaves everything as it was, the accounts too. */
static void copy_again(lineal_run *run, const Worker *worker, Range share) {
    lineal_work *work = &run->engine.desks[worker->index].work, once = *work;
    for (uint32_t pass = 0; pass < run->redundant_copies; pass++)
        copy_phase(run, worker, share);
    *work = once;
}

static uint32_t band_for(const lineal_run *run, uint32_t slot) {
    return has_readout(run) ? MIN(band_of(run->sizes[slot]), SIZE_BANDS - 1) : 0;
}

static void find_challengers(const lineal_run *run, Findings *findings, Range share) {
    const double *losses = run->engine.current.losses;
    findings->improves = false;
    for (uint32_t slot = share.begin; slot < share.end; slot++) {
        const uint32_t band = band_for(run, slot);
        if (!front_wants(&run->front, band, losses[slot]))
            continue;
        if (!findings->improves)
            memset(findings->challengers, 0xff, sizeof findings->challengers);
        findings->improves = true;
        findings->challengers[band] =
            MIN(findings->challengers[band], standing_by(losses[slot], slot));
    }
}

static Choice choose(const lineal_run *run, Fitness fitness, Random random) {
    const lineal_settings *settings = &run->engine.settings;
    Choice choice = {.random = random};
    double draw = random_unit(&choice.random) * (1 - settings->elitism);
    choice.breeding = draw < settings->crossover                        ? BY_CROSSOVER
                      : draw < settings->crossover + settings->mutation ? BY_MUTATION
                                                                        : BY_COPY;
    if (has_readout(run)) {
        if (random_unit(&choice.random) < settings->refinement)
            choice.breeding = BY_REFINEMENT;
        choice.from_front = choice.breeding != BY_COPY && random_unit(&choice.random) < front_share;
    }
    choice.parent = choice.from_front ? (uint32_t)random_bits(&choice.random)
                                      : tournament(fitness, run->population, settings->tournament,
                                                   &choice.random);
    if (choice.breeding == BY_CROSSOVER)
        choice.mate = tournament(fitness, run->population, settings->tournament, &choice.random);
    return choice;
}

/* Every slot gets a choice, since the elites are known only when all shortlists are. The last
 * elites are still there, so no program worse than all of them can be one now. */
static void select_phase(lineal_run *run, const Worker *worker, Range share) {
    const int64_t generation = run->progress.generation + 1;
    const Fitness fitness = fitness_in(run, &run->engine.current, generation);
    Findings *findings = &run->findings[worker->index];
    if (run->elites)
        findings->shortlisted =
            shortlist(fitness, share, run->worst_elite, run->elites, run->shortlists + share.begin);
    find_challengers(run, findings, share);
    const Random stream = generation_stream(run, generation + 1);
    for (uint32_t slot = share.begin; slot < share.end; slot++)
        run->choices[slot] = choose(run, fitness, random_branch(stream, slot));
}

static void find_worst_elite(lineal_run *run) {
    Pool *pool = run->engine.pool;
    Standing *merged = run->shortlists;
    uint32_t count = 0;
    for (uint32_t index = 0; index < pool_active(pool); index++) {
        const Standing *list = merged + pool_share(pool_worker(pool, index), run->population).begin;
        memmove(merged + count, list, run->findings[index].shortlisted * sizeof *list);
        count += run->findings[index].shortlisted;
    }
    keep_best(merged, count, run->elites);
    run->worst_elite = merged[run->elites - 1];
}

/* A plain program's introns are found afresh, so that nothing depends on --skip-introns. */
static void offer(lineal_run *run, const Cohort *cohort, uint32_t slot) {
    const uint32_t band = band_for(run, slot);
    if (!front_wants(&run->front, band, cohort->losses[slot]))
        return;
    Program program = program_in(cohort, slot);
    if (!has_readout(run)) {
        RegisterSet live_registers = run->engine.rules.outputs;
        lineal_instruction *end = run->front.bands[band].code + program.length;
        program.length = keep_effective(program.code, program.length, run->engine.rules.registers,
                                        &live_registers, end);
        program.code = end - program.length;
    }
    front_put(&run->front, band, program, has_readout(run) ? run->sizes[slot] : program.length,
              cohort->losses[slot], MAX(run->progress.generation, 0));
}

/* Workers' shares are in the order of slots, so the lowest slot keeps a tie. */
static void update_front(lineal_run *run) {
    bool changed = false;
    for (const Findings *findings = run->findings;
         findings < run->findings + pool_active(run->engine.pool); findings++)
        for (uint32_t band = 0; findings->improves && band < SIZE_BANDS; band++)
            if (findings->challengers[band] != WORST_STANDING) {
                offer(run, &run->engine.current, standing_slot(findings->challengers[band]));
                changed = true;
            }
    if (changed)
        run_note_front(run);
}

void salvage_first_generation(lineal_run *run) {
    for (uint32_t slot = 0; slot < run->population; slot++)
        if (!slot || isfinite(run->engine.previous.losses[slot]))
            offer(run, &run->engine.previous, slot);
    run_note_front(run);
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
    if (run->elites)
        find_worst_elite(run);
    run->progress.generation++;
    update_front(run);
    causal_phase(worker->clock, CAUSAL_OTHER);
    run->progress.finished =
        (uint64_t)run->progress.generation >= (uint64_t)run->engine.settings.generations;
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
        if (run->engine.settings.refinement > 0 && run->progress.generation >= 0 &&
            !run->restoring) {
            causal_phase(worker->clock, PHASE_INTERPRET);
            refine(run, worker, share);
        }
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
