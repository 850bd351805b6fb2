/* The copy phase: writing each slot's next program. */
#include "search/phases.h"

#include "program/instruction.h"

/* What select chose for a slot, unless an elite keeps it or a migrant takes it. */
static Choice choice_for(const lineal_run *run, const Piece *piece, uint32_t place) {
    const Fitness fitness =
        fitness_in(run, &run->engine.previous, run->progress.generation, piece->base);
    if (run->elites && standing_of(fitness, place) <= run->islands[piece->island].worst_elite)
        return (Choice){.parent = piece->base + place, .breeding = BY_COPY};
    if (place < run->engine.settings.migrants && migration_due(run))
        return (Choice){.parent = place, .breeding = BY_MIGRATION};
    return run->choices[piece->base + place];
}

static Program parent_of(const lineal_run *run, uint32_t island, const Choice *choice) {
    if (choice->breeding == BY_MIGRATION)
        return immigrant(run, island, choice->parent);
    if (!choice->from_front)
        return program_in(&run->engine.previous, choice->parent);
    const Front *front = &run->islands[island].front;
    const Champion *champion = front_member(front, choice->parent % front->count);
    return (Program){champion->code, champion->length};
}

static lineal_instruction *child_in(const lineal_run *run, uint32_t slot) {
    return run->programs[(run->progress.generation + 1) % 2] + (size_t)slot * run->language.longest;
}

void refine_phase(const lineal_run *run, const Worker *worker, Range share) {
    for (Piece piece; next_piece(run, &share, &piece);)
        for (uint32_t place = piece.slots.begin; place < piece.slots.end; place++) {
            Choice choice = run->choices[piece.base + place];
            if (choice.breeding != BY_REFINEMENT ||
                choice_for(run, &piece, place).breeding != BY_REFINEMENT)
                continue;
            const Program parent = parent_of(run, piece.island, &choice);
            lineal_instruction *child = memcpy(child_in(run, piece.base + place), parent.code,
                                               parent.length * sizeof *child);
            workshop_refine(&run->workshops[worker->index], &run->language,
                            &run->engine.columns[worker->index], &choice.random, child,
                            parent.length);
        }
}

/* Returns the child's length. */
static uint32_t breed(const lineal_run *run, const Piece *piece, uint32_t place,
                      lineal_instruction *child, int32_t *parent_slot) {
    if (place + 1 < piece->slots.end) {
        Program next = parent_of(run, piece->island, &run->choices[piece->base + place + 1]);
        prefetch_code(next.code, next.length);
    }
    Choice choice = choice_for(run, piece, place);
    *parent_slot =
        choice.from_front || choice.breeding == BY_MIGRATION ? -1 : (int32_t)choice.parent;
    const Program parent = parent_of(run, piece->island, &choice);
    if (choice.breeding == BY_CROSSOVER)
        return (has_readout(run) ? terms_by_crossover : vary_by_crossover)(
            &run->language, &choice.random, parent, program_in(&run->engine.previous, choice.mate),
            child);
    if (choice.breeding == BY_MUTATION)
        return (has_readout(run) ? terms_by_mutation
                                 : vary_by_mutation)(&run->language, &choice.random, parent, child);
    if (choice.breeding != BY_REFINEMENT)
        memcpy(child, parent.code, parent.length * sizeof *child);
    return parent.length;
}

static void fill_slot(lineal_run *run, const Worker *worker, const Piece *piece, uint32_t place) {
    const int64_t generation = run->progress.generation + 1;
    const uint32_t slot = piece->base + place;
    lineal_instruction *child = child_in(run, slot);
    int32_t parent = -1;
    uint32_t length;
    if (run->restoring) {
        length = run->sizes[slot];
    } else if (generation) {
        length = breed(run, piece, place, child, &parent);
    } else {
        Random random = random_branch(generation_stream(run, piece->island, 0), place);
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

void copy_phase(lineal_run *run, const Worker *worker, Range share) {
    for (Piece piece; next_piece(run, &share, &piece);)
        for (uint32_t place = piece.slots.begin; place < piece.slots.end; place++)
            fill_slot(run, worker, &piece, place);
}
