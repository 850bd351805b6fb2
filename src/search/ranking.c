/* The select phase: each island's parents, elites and front. */
#include "search/phases.h"

/* Of the offspring under a readout. It keeps the small end of the front improving. */
static const double front_share = 0.1;

static uint32_t band_for(const lineal_run *run, uint32_t slot) {
    return has_readout(run) ? MIN(band_of(run->sizes[slot]), SIZE_BANDS - 1) : 0;
}

static void find_challengers(const lineal_run *run, Findings *findings, const Piece *piece) {
    const double *losses = run->engine.current.losses + piece->base;
    findings->improves = false;
    for (uint32_t place = piece->slots.begin; place < piece->slots.end; place++) {
        const uint32_t band = band_for(run, piece->base + place);
        if (!front_wants(&run->islands[piece->island].front, band, losses[place]))
            continue;
        if (!findings->improves)
            memset(findings->challengers, 0xff, sizeof findings->challengers);
        findings->improves = true;
        findings->challengers[band] =
            MIN(findings->challengers[band], standing_by(losses[place], place));
    }
}

static Choice choose(const lineal_run *run, Fitness fitness, uint32_t base, Random random) {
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
                                      : base + tournament(fitness, run->island_size,
                                                          settings->tournament, &choice.random);
    if (choice.breeding == BY_CROSSOVER)
        choice.mate =
            base + tournament(fitness, run->island_size, settings->tournament, &choice.random);
    return choice;
}

/* Every slot gets a choice, since the elites are known only when all shortlists are. The last
 * elites are still there, so no program worse than all of them can be one now. */
void select_phase(lineal_run *run, const Worker *worker, Range share) {
    const int64_t generation = run->progress.generation + 1;
    for (Piece piece; next_piece(run, &share, &piece);) {
        const Fitness fitness = fitness_in(run, &run->engine.current, generation, piece.base);
        Findings *findings = &run->findings[worker->index + piece.island];
        if (run->elites)
            findings->shortlisted =
                shortlist(fitness, piece.slots, run->islands[piece.island].worst_elite, run->elites,
                          run->shortlists + piece.base + piece.slots.begin);
        find_challengers(run, findings, &piece);
        const Random stream = generation_stream(run, piece.island, generation + 1);
        for (uint32_t place = piece.slots.begin; place < piece.slots.end; place++)
            run->choices[piece.base + place] =
                choose(run, fitness, piece.base, random_branch(stream, place));
    }
}

/* A plain program's introns are found afresh, so that nothing depends on --skip-introns. */
static void offer(lineal_run *run, const Cohort *cohort, uint32_t slot) {
    const uint32_t band = band_for(run, slot), island = slot / run->island_size;
    Front *front = &run->islands[island].front;
    if (!front_wants(front, band, cohort->losses[slot]))
        return;
    const Program program = program_in(cohort, slot);
    Champion champion = {(lineal_instruction *)program.code,
                         program.length,
                         run->sizes[slot],
                         cohort->losses[slot],
                         MAX(run->progress.generation, 0),
                         run->first_island + island};
    if (!has_readout(run)) {
        RegisterSet live_registers = run->engine.rules.outputs;
        lineal_instruction *end = front->bands[band].code + program.length;
        champion.size = champion.length = keep_effective(
            program.code, program.length, run->engine.rules.registers, &live_registers, end);
        champion.code = end - champion.length;
    }
    front_put(front, band, &champion);
}

/* Pieces come in the order of their slots, so the lowest slot keeps a tie. */
void merge_findings(lineal_run *run) {
    Pool *pool = run->engine.pool;
    bool improved = false;
    for (uint32_t index = 0, listed = 0; index < pool_active(pool); index++) {
        Range share = pool_share(pool_worker(pool, index), run->population);
        for (Piece piece; next_piece(run, &share, &piece);) {
            const Findings *findings = &run->findings[index + piece.island];
            for (uint32_t band = 0; findings->improves && band < SIZE_BANDS; band++)
                if (findings->challengers[band] != WORST_STANDING)
                    offer(run, &run->engine.current,
                          piece.base + standing_slot(findings->challengers[band]));
            improved = improved || findings->improves;
            Standing *merged = run->shortlists + piece.base;
            memmove(merged + listed, merged + piece.slots.begin,
                    findings->shortlisted * sizeof *merged);
            listed += findings->shortlisted;
            if (run->elites && piece.slots.end == run->island_size) {
                keep_best(merged, listed, run->elites);
                run->islands[piece.island].worst_elite = merged[run->elites - 1];
                listed = 0;
            }
        }
    }
    if (improved)
        run_note_fronts(run);
}

void salvage_first_generation(lineal_run *run) {
    for (uint32_t slot = 0; slot < run->population; slot++)
        if (!slot || isfinite(run->engine.previous.losses[slot]))
            offer(run, &run->engine.previous, slot);
    run_note_fronts(run);
}
