/* From the search's front to the model that a caller gets, with its own front and notes. */
#include "search/choice/choice.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "data/unicode.h"

enum { MOST_CANDIDATES = SIZE_BANDS + 3 };

static Candidate candidate_of(Program program, lineal_origin origin) {
    return (Candidate){program, {{.validation = {0, NAN, NAN}, .origin = origin}}};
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
    if (a == b || b == chosen || own > other)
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
        bool wanted = own == chosen || ((own != candidates || !fits_guesses_only(search)) &&
                                        own->member.candidate.size <=
                                            (size_t)engine_settings(search->engine)->max_size);
        for (const Candidate *other = candidates; wanted && other < candidates + count; other++)
            wanted = !outdoes(other, own, chosen);
        if (wanted)
            members[listed++] = own->member;
        place += wanted && own->member.candidate.size < chosen->member.candidate.size;
    }
    qsort(members, listed, sizeof *members, by_size);
    TRY(model_set_equation(model, &chosen->member.equation, error));
    return model_set_front(model, members, listed, place, error);
}

static void note_rivals(const Search *search, const Candidate *chosen, Phrase *notes) {
    const lineal_table *table = search->table;
    const lineal_candidate *candidate = &chosen->member.candidate;
    if (candidate->origin == LINEAL_BASELINE && candidate->train.score < 1)
        phrase_add(notes,
                   "Warning: nothing was found: no formula predicts '%s' better than %s, beyond "
                   "what luck gives on %zu rows.\n",
                   excerpt_of(lineal_table_target_name(table)).text,
                   table->classes ? "its commonest class" : "a constant", table->rows);
    if (candidate->origin == LINEAL_LINEAR)
        phrase_add(notes, "No formula beats a plain linear model by more than luck would, so that "
                          "is the choice.\n");
}

/* Least squares looks after the large targets only. */
static void note_small_targets(const Search *search, lineal_model *model) {
    const Problem *problem = problem_of(search);
    NodeId root = *model->equation.outputs;
    if (model->loss == LOSS_RELATIVE || search->table->classes)
        return;
    expression_import(tools_begin(problem->tools, &problem->raw), &model->equation.expression,
                      &root, 1);
    const SmallTargets small = check_small_targets(problem, problem->tools, search->table, root);
    if (small.avoidable)
        phrase_add(&model->notes,
                   "Warning: the target spans decades, and the formula is off by over 50%% on %zu "
                   "of its %zu smallest values; --loss relative fits those as well as the large.\n",
                   small.missed, small.count);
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
        all->candidates[index].status =
            candidate_complete(all->search, tools, &all->candidates[index]);
    float_mode_swap(mode);
}

/* On all workers. The caller clears the candidates' equations, and destroys the model. */
static lineal_status complete(const Search *search, Candidate *candidates, size_t count,
                              lineal_model **model, lineal_error *error) {
    Pool *pool = engine_pool(search->engine);
    causal_profiler *profiler = pool_profiler(pool);
    pool_use_profiler(pool, NULL); /* the accounts are those of the generations */
    pool_run(pool, complete_share, &(Completion){search, candidates, count});
    pool_use_profiler(pool, profiler);
    for (size_t index = 0; index < count; index++)
        if (candidates[index].status)
            return OUT_OF_MEMORY(error);
    return model_create(table_new_like(search->table, search->table->features),
                        engine_settings(search->engine)->loss, search->language.own, model, error);
}

lineal_status terms_list(const Search *search, const Front *front, lineal_model **model,
                         lineal_error *error) {
    Candidate candidates[MOST_CANDIDATES];
    const size_t count = enter_candidates(search, front, candidates);
    lineal_status status = complete(search, candidates, count, model, error);
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    if (!status) {
        const Candidate *chosen = &candidates[choose_candidate(search, candidates, count)];
        note_rivals(search, chosen, &(*model)->notes);
        status = list_front(search, candidates, count, chosen, *model, error);
    }
    if (!status && (*model)->loss == LOSS_BALANCED)
        record_class_shares(search->table, *model);
    if (!status)
        note_small_targets(search, *model);
    float_mode_swap(mode);
    for (size_t index = 0; index < count; index++)
        equation_clear(&candidates[index].member.equation);
    return KEEP_OR_DESTROY(status, model, lineal_model_destroy);
}

lineal_status terms_sketch(const Search *search, const FrontEntry *entry, lineal_model **model,
                           lineal_error *error) {
    Candidate candidate = candidate_of_entry(search, entry, LINEAL_SEARCHED);
    lineal_status status = complete(search, &candidate, 1, model, error);
    if (!status)
        status = model_set_equation(*model, &candidate.member.equation, error);
    equation_clear(&candidate.member.equation);
    return KEEP_OR_DESTROY(status, model, lineal_model_destroy);
}
