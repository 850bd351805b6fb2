/* From the search's front to the model that a caller gets, with its own front and notes. */
#include "search/choice/choice.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "search/tunables.h"

enum { MOST_CANDIDATES = SIZE_BANDS + 3 };

static Candidate candidate_of(Program program, lineal_origin origin) {
    return (Candidate){program,
                       {{.validation = {0, NAN, NAN}, .origin = origin}},
                       .noise.level = INFINITY,
                       .growth_price = growth_nats};
}

static Candidate candidate_of_entry(const Search *search, const FrontEntry *entry,
                                    lineal_origin origin) {
    Candidate candidate = candidate_of((Program){entry->code, entry->length}, origin);
    candidate.member.candidate.generation = entry->generation;
    candidate.member.candidate.search_loss = loss_for_user(search, entry->loss);
    return candidate;
}

static size_t enter_candidates(const Search *search, const Front *front, Candidate *candidates) {
    const Program empty = {front_member(front, 0)->code, 0};
    const bool linear = !fits_guesses_only(search) &&
                        search->table->features <= MOST_LINEAR_FEATURES &&
                        search->language.allowed >> LINEAL_ADD & 1;
    size_t count = 0;
    candidates[count++] = candidate_of(empty, LINEAL_BASELINE);
    if (linear)
        candidates[count++] = candidate_of(empty, LINEAL_LINEAR);
    for (uint32_t index = 0; index < front->count; index++)
        candidates[count++] =
            candidate_of_entry(search, front_member(front, index), LINEAL_SEARCHED);
    if (linear && search->table->classes > 2)
        candidates[count++] = candidate_of_entry(search, front_member(front, front->count - 1),
                                                 LINEAL_EXTENDED_LINEAR);
    return count;
}

/* Whether `a` leaves no reason to list `b`. The chosen one is listed in any case, so it only takes
 * the place of those of its own size, and of larger ones that it beats. */
static bool outdoes(const Candidate *a, const Candidate *b, const Candidate *chosen) {
    const size_t own = a->member.candidate.size, other = b->member.candidate.size;
    const double loss = a->member.candidate.search_loss, others = b->member.candidate.search_loss;
    if (a == b || b == chosen || own > other || a->is_barred)
        return false;
    return (a == chosen && own == other) || loss < others ||
           (loss == others && (own < other || a < b));
}

static int by_size(const void *a, const void *b) {
    const size_t left = ((const Member *)a)->candidate.size,
                 right = ((const Member *)b)->candidate.size;
    return (left > right) - (left < right);
}

static lineal_status list_front(const Search *search, const Candidate *candidates, size_t count,
                                const Candidate *chosen, lineal_model *model, lineal_error *error) {
    Member members[MOST_CANDIDATES];
    size_t listed = 0, place = 0;
    for (const Candidate *own = candidates; own < candidates + count; own++) {
        bool wanted =
            own == chosen ||
            ((own != candidates || !fits_guesses_only(search)) && !own->is_barred &&
             own->member.candidate.size <= (size_t)engine_settings(search->engine)->max_size);
        for (const Candidate *other = candidates; wanted && other < candidates + count; other++)
            wanted = !outdoes(other, own, chosen);
        if (wanted)
            members[listed++] = own->member;
        place += wanted && own->member.candidate.size < chosen->member.candidate.size;
    }
    qsort(members, listed, sizeof *members, by_size);
    return model_set_front(model, members, listed, place, error);
}

/* The balanced loss fits the readout as if all classes were equally common, which probabilities
 * have to undo. */
static void record_class_shares(const lineal_table *table, lineal_model *model) {
    double total = 0;
    for (size_t row = 0; row < table->rows; row++) {
        model->class_shares[(size_t)table_targets(table)[row]] += table_weight(table, row);
        total += table_weight(table, row);
    }
    for (size_t label = 0; label < table->classes; label++)
        model->class_shares[label] /= total;
}

typedef struct {
    const Search *search;
    Candidate *candidates;
    size_t count;
    atomic_size_t next;
} Completion;

static void complete_share(Worker *worker, void *context) {
    Completion *all = context;
    const Tools *tools = &problem_of(all->search)->tools[worker->index];
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    for (size_t index; (index = atomic_fetch_add(&all->next, 1)) < all->count;)
        if (!all->candidates[index].member.equation.width)
            all->candidates[index].status =
                candidate_complete(all->search, tools, &all->candidates[index]);
    float_mode_swap(mode);
}

/* On all workers, for those that have no equation. The caller clears the equations. */
static lineal_status complete(const Search *search, Candidate *candidates, size_t count,
                              lineal_error *error) {
    Pool *pool = engine_pool(search->engine);
    causal_profiler *profiler = pool_profiler(pool);
    pool_use_profiler(pool, NULL); /* the accounts are those of the generations */
    pool_run(pool, complete_share, &(Completion){search, candidates, count});
    pool_use_profiler(pool, profiler);
    for (size_t index = 0; index < count; index++)
        if (candidates[index].status)
            return OUT_OF_MEMORY(error);
    return LINEAL_OK;
}

/* A long formula that is not exact is no law, and is only there to predict. So if one wins, all are
 * fitted and compared again for their R2, under noise of one size. */
static lineal_status choose(const Search *search, Candidate *candidates, size_t count,
                            Candidate **chosen, lineal_error *error) {
    TRY(complete(search, candidates, count, error));
    *chosen = choose_candidate(search, candidates, count);
    if (isinf((*chosen)->noise.level) || (*chosen)->member.candidate.size <= SHORT_SIZE ||
        (*chosen)->member.candidate.train.score > 1 - exact_error * exact_error ||
        fits_guesses_only(search))
        return LINEAL_OK;
    for (Candidate *own = candidates; own < candidates + count; own++)
        if (isfinite(own->noise.level)) {
            equation_clear(&own->member.equation);
            own->member.equation = (Equation){0};
            own->growth_price = INFINITY;
        }
    TRY(complete(search, candidates, count, error));
    *chosen = choose_candidate(search, candidates, count);
    return LINEAL_OK;
}

static lineal_status model_for(const Search *search, const Candidate *candidate,
                               lineal_model **model, lineal_error *error) {
    const lineal_settings *settings = engine_settings(search->engine);
    TRY(model_create(table_new_like(search->table, search->table->features), settings->loss,
                     search->language.own, model, error));
    (*model)->noise = settings->noise == OFF          ? NOISE_OF_LOSS
                      : isinf(candidate->noise.level) ? NOISE_CONSTANT
                                                      : NOISE_GROWING;
    if (settings->loss == LOSS_BALANCED)
        record_class_shares(search->table, *model);
    return model_set_equation(*model, &candidate->member.equation, error);
}

lineal_status terms_list(const Search *search, const Front *front, lineal_model **model,
                         lineal_error *error) {
    Candidate candidates[MOST_CANDIDATES];
    const size_t count = enter_candidates(search, front, candidates);
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    Candidate *chosen;
    lineal_status status = choose(search, candidates, count, &chosen, error);
    if (!status && !(status = model_for(search, chosen, model, error))) {
        write_notes(search, chosen, &(*model)->notes);
        status = list_front(search, candidates, count, chosen, *model, error);
    }
    float_mode_swap(mode);
    for (size_t index = 0; index < count; index++)
        equation_clear(&candidates[index].member.equation);
    return KEEP_OR_DESTROY(status, model, lineal_model_destroy);
}

lineal_status terms_sketch(const Search *search, const FrontEntry *entry, lineal_model **model,
                           lineal_error *error) {
    Candidate candidate = candidate_of_entry(search, entry, LINEAL_SEARCHED);
    lineal_status status = complete(search, &candidate, 1, error);
    if (!status)
        status = model_for(search, &candidate, model, error);
    equation_clear(&candidate.member.equation);
    return KEEP_OR_DESTROY(status, model, lineal_model_destroy);
}
