/* From the search's front to the model that a caller gets, with its own front and notes. */
#include "search/terms/contenders.h"

#include "base/error.h"
#include "data/unicode.h"
#include "fit/ridge.h"

enum { MOST_CONTENDERS = SIZE_BANDS + 3 };

static Contender contender_of(Program program, uint32_t size, lineal_origin origin) {
    return (Contender){program, size, {{.validation = {0, NAN, NAN}, .origin = origin}}};
}

static Contender contender_of_entry(const Search *search, const FrontEntry *entry,
                                    lineal_origin origin) {
    Contender contender = contender_of((Program){entry->code, entry->length}, entry->size, origin);
    contender.member.candidate.generation = entry->generation;
    contender.member.candidate.search_loss = loss_for_user(search, entry->loss);
    return contender;
}

static size_t enter_contenders(const Search *search, const Front *front, Contender *contenders) {
    const Program empty = {front_member(front, 0)->code, 0};
    const bool linear = !fits_guesses_only(search) &&
                        search->table->features + MOST_TERMS <= MOST_RIDGE_COLUMNS &&
                        search->language.allowed >> LINEAL_ADD & 1;
    size_t count = 0;
    contenders[count++] = contender_of(empty, 0, LINEAL_BASELINE);
    if (linear)
        contenders[count++] = contender_of(empty, 0, LINEAL_LINEAR);
    for (uint32_t index = 0; index < front->count; index++)
        contenders[count++] =
            contender_of_entry(search, front_member(front, index), LINEAL_SEARCHED);
    if (linear && search->table->classes > 2)
        contenders[count++] = contender_of_entry(search, front_member(front, front->count - 1),
                                                 LINEAL_EXTENDED_LINEAR);
    return count;
}

/* Whether `a` leaves no reason to list `b`. The chosen one is listed in any case, so it only takes
 * the place of those of its own size, and of larger ones that it beats. */
static bool outdoes(const Contender *a, const Contender *b, const Contender *chosen) {
    const size_t own = a->member.equation.length, other = b->member.equation.length;
    const double loss = a->member.candidate.search_loss, others = b->member.candidate.search_loss;
    if (a->status || a == b || b == chosen || own > other)
        return false;
    return (a == chosen && own == other) || loss < others ||
           (loss == others && (own < other || a < b));
}

static int by_length(const void *a, const void *b) {
    const size_t left = ((const Member *)a)->equation.length,
                 right = ((const Member *)b)->equation.length;
    return (left > right) - (left < right);
}

static lineal_status list_front(const Search *search, const Contender *contenders, size_t count,
                                const Contender *chosen, lineal_model *model, lineal_error *error) {
    Member members[MOST_CONTENDERS];
    size_t listed = 0, place = 0;
    for (const Contender *own = contenders; own < contenders + count; own++) {
        bool wanted =
            own == chosen ||
            (!own->status && (own != contenders || !fits_guesses_only(search)) &&
             own->member.equation.length <= (size_t)engine_settings(search->engine)->max_size);
        for (const Contender *other = contenders; wanted && other < contenders + count; other++)
            wanted = !outdoes(other, own, chosen);
        if (wanted)
            members[listed++] = own->member;
        place += wanted && own->member.equation.length < chosen->member.equation.length;
    }
    qsort(members, listed, sizeof *members, by_length);
    TRY(model_set_equation(model, &chosen->member.equation, error));
    return model_set_front(model, members, listed, place, error);
}

static void note_rivals(const Search *search, const Contender *chosen, Phrase *notes) {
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
static lineal_status note_small_targets(const Search *search, lineal_model *model,
                                        lineal_error *error) {
    SmallTargets small = {0};
    if (model->loss != LOSS_RELATIVE)
        TRY(check_small_targets(model, search->table, &small, error));
    if (small.avoidable)
        phrase_add(
            &model->notes,
            "Warning: the target spans decades, and the formula is off by over %.0f%% on %zu "
            "of its %zu smallest values; --loss relative fits those as well as the large.\n",
            100 * gross_error, small.missed, small.count);
    return LINEAL_OK;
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

lineal_status terms_list(const Search *search, const Front *front, lineal_model **model,
                         lineal_error *error) {
    Contender contenders[MOST_CONTENDERS];
    const size_t count = enter_contenders(search, front, contenders);
    Modeller modeller = {0};
    lineal_status status = contenders_prepare(search, contenders, count, error);
    if (!status)
        status = modeller_open(&modeller, search, 0, error);
    if (!status) {
        const Contender *chosen = &contenders[choose_contender(search, contenders, count)];
        note_rivals(search, chosen, &modeller.model->notes);
        status = list_front(search, contenders, count, chosen, modeller.model, error);
    }
    if (!status && modeller.model->loss == LOSS_BALANCED)
        record_class_shares(search->table, modeller.model);
    if (!status)
        status = note_small_targets(search, modeller.model, error);
    for (size_t index = 0; index < count; index++) {
        free(contenders[index].losses);
        free(contenders[index].member.equation.code);
    }
    *model = modeller.model;
    return KEEP_OR_DESTROY(status, model, lineal_model_destroy);
}

lineal_status terms_sketch(const Search *search, const FrontEntry *entry, lineal_model **model,
                           lineal_error *error) {
    const TermSearch *state = search->state;
    Modeller modeller;
    lineal_status status = modeller_open(&modeller, search, 0, error);
    const Contender contender = contender_of_entry(search, entry, LINEAL_SEARCHED);
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    fitter_fit(state->fitters, state->fitting_columns, (Job){entry->code, entry->length}, 0);
    if (!status)
        status = modeller_write(&modeller, &contender, state->fitters->readout, error);
    float_mode_swap(mode);
    *model = modeller.model;
    return KEEP_OR_DESTROY(status, model, lineal_model_destroy);
}
