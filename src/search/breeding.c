/* The copy phase: writing each slot's next program. */
#include "search/run.h"

#include "program/instruction.h"
#include <float.h>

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

static bool varies(const BreedingPlan *plan) {
    return plan->breeding != BY_COPY && plan->breeding != BY_MIGRATION;
}

/* Members of the fronts are numbered on from the population's slots. */
static int32_t parent_number(const lineal_run *run, uint32_t island, const BreedingPlan *plan) {
    if (!plan->from_front)
        return plan->breeding == BY_MIGRATION ? -1 : (int32_t)plan->parent;
    const Front *front = &run->islands.fronts[island];
    return (int32_t)(run->parents.count + island * SIZE_BANDS +
                     front->members[plan->parent % front->count]);
}

/* Returns Mating.estimate. */
static double breed(const lineal_run *run, const Worker *worker, uint32_t island, uint32_t slot,
                    const BreedingPlan *plan) {
    const Program parent = parent_of(run, island, plan);
    lineal_instruction *child = code_at(&run->offspring, slot);
    if (!varies(plan)) {
        memcpy(child, parent.code, parent.length * sizeof *child);
        run->offspring.lengths[slot] = parent.length;
        return INFINITY;
    }
    Mating mating = {plan->breeding,
                     plan->random,
                     run->offspring.generation,
                     parent,
                     program_at(&run->parents, plan->mate),
                     parent_number(run, island, plan),
                     plan->from_front ? &run->islands.fronts[island] : NULL,
                     &run->islands.fronts[island],
                     .place = (slot % run->islands.size + 0.5) / run->islands.size};
    run->offspring.lengths[slot] = run->representation->vary(&run->search, worker, &mating, child);
    return mating.estimate;
}

static uint32_t slots_for_each(lineal_run *run) {
    return howmany(run->offspring.count, pool_active(run_pool(run)));
}

void deal_for_screening(lineal_run *run) {
    pool_deal(run_pool(run), slots_for_each(run) * pool_active(run_pool(run)));
}

/* An island's first slots take longest. So slots are dealt as cards are, there and back: each
 * worker begins with long ones, and those that are left to steal at the end are brief. */
void screen_phase(lineal_run *run, Worker *worker) {
    const uint32_t each = slots_for_each(run), workers = pool_active(worker->pool);
    uint64_t steals = 0;
    causal_phase(worker->clock, PART_BREED);
    for (Range claimed; pool_claim(worker, ONE_AT_A_TIME, &claimed, &steals);) {
        const uint32_t round = claimed.begin % each, owner = claimed.begin / each,
                       slot = round * workers + (round % 2 ? workers - 1 - owner : owner);
        if (slot >= run->offspring.count)
            continue;
        const uint32_t island = slot / run->islands.size;
        const Piece piece = {island, island * run->islands.size};
        const BreedingPlan plan = plan_for(run, &piece, slot - piece.base);
        run->estimates[slot] =
            varies(&plan) ? breed(run, worker, piece.island, slot, &plan) : INFINITY;
    }
}

void find_cutoffs(Worker *worker, void *context) {
    causal_phase(worker->clock, PHASE_SELECT);
    lineal_run *run = context;
    const uint32_t size = run->islands.size;
    for (uint32_t island = 0; island < run->islands.count; island++) {
        const double *estimates = run->estimates + (size_t)island * size;
        uint32_t count = 0, wanted = (uint32_t)ceil(run->representation->scored_share * size);
        SortKey *keys = run->elites.keys;
        for (uint32_t place = 0; place < size; place++) {
            keys[count] = sort_key_by(estimates[place], place);
            count += estimates[place] > 0 && estimates[place] < INFINITY;
        }
        if (count > wanted)
            keep_best(keys, count, wanted);
        run->cutoffs[island] = count > wanted ? keys[wanted - 1] : sort_key_by(DBL_MAX, 0);
    }
}

/* Returns the parent's number. A slot whose offspring was screened out goes to its parent. */
static int32_t breed_in_turn(const lineal_run *run, const Worker *worker, const Piece *piece,
                             uint32_t place) {
    const uint32_t slot = piece->base + place;
    if (place + 1 < piece->slots.end) {
        Program next = parent_of(run, piece->island, &run->plans[slot + 1]);
        prefetch_code(next.code, next.length);
    }
    BreedingPlan plan = plan_for(run, piece, place);
    const int32_t parent = parent_number(run, piece->island, &plan);
    if (screens(run) && varies(&plan)) {
        if (sort_key_by(run->estimates[slot], place) <= run->cutoffs[piece->island])
            return parent;
        plan.breeding = BY_COPY;
    }
    breed(run, worker, piece->island, slot, &plan);
    return parent;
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
        parent = breed_in_turn(run, worker, piece, place);
    } else if (!run->loop.restoring) {
        Random random = random_branch(
            generation_stream(run->settings->seed, run->islands.first + piece->island, 0), place);
        *length = run->representation->start ? run->representation->start(search, place, child) : 0;
        *length =
            *length ? *length : run->representation->create(&search->language, &random, child);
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
