/* The select phase: each island's parents, elites and front. */
#include "search/run.h"

static uint32_t band_for(const Population *population, uint32_t slot) {
    return population->fitness.penalties ? MIN(band_of(population->sizes[slot]), SIZE_BANDS - 1)
                                         : 0;
}

static void shortlist_for_front(const lineal_run *run, Shortlist *list, const Piece *piece) {
    const double *losses = run->offspring.fitness.losses + piece->base;
    list->improves = false;
    for (uint32_t place = piece->slots.begin; place < piece->slots.end; place++) {
        const uint32_t band = band_for(&run->offspring, piece->base + place);
        if (!front_wants(&run->islands.fronts[piece->island], band, losses[place]))
            continue;
        if (!list->improves)
            memset(list->for_front, 0xff, sizeof list->for_front);
        list->improves = true;
        list->for_front[band] = MIN(list->for_front[band], sort_key_by(losses[place], place));
    }
}

static BreedingPlan plan_breeding(const lineal_run *run, const Candidates *candidates,
                                  uint32_t base, Random random) {
    const lineal_settings *settings = run->settings;
    const Representation *representation = run->representation;
    BreedingPlan plan = {.random = random};
    double draw = random_unit(&plan.random) * (1 - settings->elitism);
    plan.breeding = draw < settings->crossover                        ? BY_CROSSOVER
                    : draw < settings->crossover + settings->mutation ? BY_MUTATION
                                                                      : BY_COPY;
    plan.from_front = representation->front_share > 0 && plan.breeding != BY_COPY &&
                      random_unit(&plan.random) < representation->front_share;
    plan.parent = plan.from_front ? (uint32_t)random_bits(&plan.random)
                                  : base + run->selector->parent(candidates, &plan.random);
    if (plan.breeding == BY_CROSSOVER)
        plan.mate = base + run->selector->parent(candidates, &plan.random);
    return plan;
}

/* Every slot gets a plan, since the elites are known only when all shortlists are. */
void plan_offspring(lineal_run *run, const Worker *worker, const Population *scored) {
    const int64_t generation = scored->generation + 1;
    const Selector *selector = run->selector;
    const uint64_t steps = selector->sees_all ? run->islands.size : run->settings->tournament;
    uint64_t unchecked = selector->prepare ? STEPS_BETWEEN_CHECKS : 0; /* which may be cut short */
    if (selector->prepare)
        selector->prepare(run->selector_state, pool_worker(run_pool(run), worker->index), scored);
    Range share = pool_share(worker, scored->count);
    for (Piece piece; next_piece(&run->islands, &share, &piece);) {
        const Candidates candidates = {run->settings, fitness_from(scored, piece.base),
                                       run->selector_state, piece.island, worker->index};
        const Random stream =
            generation_stream(run->settings->seed, run->islands.first + piece.island, generation);
        for (uint32_t place = piece.slots.begin; place < piece.slots.end; place++) {
            if (must_stop_before(run, steps, &unchecked)) {
                run->loop.unplanned = generation;
                return;
            }
            run->plans[piece.base + place] =
                plan_breeding(run, &candidates, piece.base, random_branch(stream, place));
        }
    }
}

/* The last elites are still there, so no program worse than all of them can be one now. */
void select_phase(lineal_run *run, const Worker *worker, void *unused) {
    (void)unused;
    const Elites *elites = &run->elites;
    Range share = pool_share(worker, run->offspring.count);
    for (Piece piece; next_piece(&run->islands, &share, &piece);) {
        const Fitness fitness = fitness_from(&run->offspring, piece.base);
        Shortlist *list = &run->shortlists[worker->index + piece.island];
        if (elites->count)
            list->elite_count =
                shortlist(fitness, piece.slots, elites->worst[piece.island], elites->count,
                          elites->keys + piece.base + piece.slots.begin);
        shortlist_for_front(run, list, &piece);
    }
    if (run->loop.unplanned <= run->offspring.generation)
        plan_offspring(run, worker, &run->offspring);
}

static void offer_to_front(lineal_run *run, uint32_t slot) {
    const Population *offspring = &run->offspring;
    const uint32_t band = band_for(offspring, slot), island = slot / run->islands.size;
    Front *front = &run->islands.fronts[island];
    if (!front_wants(front, band, offspring->fitness.losses[slot]))
        return;
    front_put(front, band,
              &(FrontEntry){code_at(offspring, slot), offspring->lengths[slot],
                            offspring->sizes[slot], offspring->fitness.losses[slot],
                            offspring->generation, run->islands.first + island});
    if (run->representation->compact)
        run->representation->compact(&run->search.language, &front->bands[band]);
}

/* Pieces come in the order of their slots, so the lowest slot keeps a tie. */
void merge_shortlists(lineal_run *run) {
    Pool *pool = run_pool(run);
    const Elites *elites = &run->elites;
    bool improved = false;
    for (uint32_t index = 0, listed = 0; index < pool_active(pool); index++) {
        Range share = pool_share(pool_worker(pool, index), run->offspring.count);
        for (Piece piece; next_piece(&run->islands, &share, &piece);) {
            const Shortlist *list = &run->shortlists[index + piece.island];
            for (uint32_t band = 0; list->improves && band < SIZE_BANDS; band++)
                if (list->for_front[band] != WORST_KEY)
                    offer_to_front(run, piece.base + sort_key_slot(list->for_front[band]));
            improved = improved || list->improves;
            SortKey *merged = elites->keys + piece.base;
            memmove(merged + listed, merged + piece.slots.begin,
                    list->elite_count * sizeof *merged);
            listed += list->elite_count;
            if (elites->count && piece.slots.end == run->islands.size) {
                keep_best(merged, listed, elites->count);
                elites->worst[piece.island] = merged[elites->count - 1];
                listed = 0;
            }
        }
    }
    if (improved)
        run_note_fronts(run);
    for (uint32_t island = 0;
         run->representation->credit && !run->loop.restoring && island < run->islands.count;
         island++)
        run->representation->credit(&run->search, &run->islands.fronts[island],
                                    run->offspring.generation);
}

void keep_partial_generation(lineal_run *run) {
    for (uint32_t slot = 0; slot < run->offspring.count; slot++)
        if (!slot || isfinite(run->offspring.fitness.losses[slot]))
            offer_to_front(run, slot);
    run_note_fronts(run);
}
