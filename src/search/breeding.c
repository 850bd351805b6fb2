/* The copy phase: writing each slot's next program. */
#include "search/run.h"

#include "program/instruction.h"

/* What select planned for a slot, unless an elite keeps it or a migrant takes it. */
static BreedingPlan plan_for(const lineal_run *run, const Piece *piece, uint32_t place) {
    const Fitness fitness = fitness_from(&run->parents, piece->base);
    if (run->elites.count && sort_key_of(fitness, place) <= run->elites.worst[piece->island])
        return (BreedingPlan){.parent = piece->base + place, .breeding = BY_COPY};
    if (place < run->settings->migrants && migration_due(&run->islands, run->offspring.generation))
        return (BreedingPlan){.parent = place, .breeding = BY_MIGRATION};
    return run->plans[piece->base + place];
}

static Program parent_of(const lineal_run *run, uint32_t island, const BreedingPlan *plan) {
    if (plan->breeding == BY_MIGRATION)
        return islands_migrant(&run->islands, island, plan->parent);
    if (!plan->from_front)
        return program_at(&run->parents, plan->parent);
    const Front *front = &run->islands.fronts[island];
    const FrontEntry *entry = front_member(front, plan->parent % front->count);
    return (Program){entry->code, entry->length};
}

void refine_phase(const lineal_run *run, const Worker *worker) {
    Range share = pool_share(worker, run->offspring.count);
    for (Piece piece; next_piece(&run->islands, &share, &piece);)
        for (uint32_t place = piece.slots.begin; place < piece.slots.end; place++) {
            BreedingPlan plan = run->plans[piece.base + place];
            if (plan.breeding != BY_REFINEMENT ||
                plan_for(run, &piece, place).breeding != BY_REFINEMENT)
                continue;
            if (engine_must_stop(run->search.engine))
                return;
            const Program parent = parent_of(run, piece.island, &plan);
            lineal_instruction *child = code_at(&run->offspring, piece.base + place);
            memcpy(child, parent.code, parent.length * sizeof *child);
            run->representation->refine(&run->search, worker, &plan.random, child, parent.length);
        }
}

/* Returns the child's length. */
static uint32_t breed(const lineal_run *run, const Piece *piece, uint32_t place,
                      lineal_instruction *child, int32_t *parent_slot) {
    if (place + 1 < piece->slots.end) {
        Program next = parent_of(run, piece->island, &run->plans[piece->base + place + 1]);
        prefetch_code(next.code, next.length);
    }
    const Language *language = &run->search.language;
    BreedingPlan plan = plan_for(run, piece, place);
    *parent_slot = plan.from_front || plan.breeding == BY_MIGRATION ? -1 : (int32_t)plan.parent;
    const Program parent = parent_of(run, piece->island, &plan);
    if (plan.breeding == BY_CROSSOVER)
        return run->representation->cross(language, &plan.random, parent,
                                          program_at(&run->parents, plan.mate), child);
    if (plan.breeding == BY_MUTATION)
        return run->representation->mutate(language, &plan.random, parent, child);
    if (plan.breeding != BY_REFINEMENT)
        memcpy(child, parent.code, parent.length * sizeof *child);
    return parent.length;
}

static void fill_slot(lineal_run *run, const Worker *worker, const Piece *piece, uint32_t place) {
    const Search *search = &run->search;
    const Population *offspring = &run->offspring;
    const uint32_t slot = piece->base + place;
    lineal_instruction *child = code_at(offspring, slot);
    uint32_t *length = &offspring->lengths[slot];
    int32_t parent = -1;
    causal_thread *clock = causal_sample(worker->clock, PHASE_COPY);
    causal_part(clock, PART_VARY);
    if (!run->loop.restoring && offspring->generation) {
        *length = breed(run, piece, place, child, &parent);
    } else if (!run->loop.restoring) {
        Random random = random_branch(
            generation_stream(run->settings->seed, run->islands.first + piece->island, 0), place);
        *length = run->representation->create(&search->language, &random, child);
    }
    if (run->representation->size) {
        offspring->sizes[slot] =
            run->representation->size(&search->language, (Program){child, *length});
        offspring->fitness.penalties[slot] = size_penalty(search, offspring->sizes[slot]);
    }
    causal_part(clock, PART_ADMIT);
    engine_admit(search->engine, worker, slot, child, *length,
                 run->spare + (size_t)slot * offspring->longest, parent);
}

/* It looks at the clock before it breeds at all, since the steps before it may have been cut short.
 * Generation 0 always gets its first program, so that there is a result. */
void copy_phase(lineal_run *run, const Worker *worker, void *unused) {
    (void)unused;
    uint64_t unchecked = run->offspring.generation ? STEPS_BETWEEN_CHECKS : 0;
    Range share = pool_share(worker, run->offspring.count);
    for (Piece piece; next_piece(&run->islands, &share, &piece);)
        for (uint32_t place = piece.slots.begin; place < piece.slots.end; place++) {
            if (must_stop_before(run, run->offspring.longest, &unchecked))
                return;
            fill_slot(run, worker, &piece, place);
        }
}
