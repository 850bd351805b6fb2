/* The formulas of --guess, as programs with their constants fitted. */
#include "search/terms/terms.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "search/laws/pieces.h"

/* Up to the next semicolon that is in no column's name. */
static size_t length_of_guess(const char *text) {
    size_t length = 0;
    for (bool bracketed = false; text[length] && (bracketed || text[length] != ';'); length++)
        bracketed = text[length] == '[' || (bracketed && text[length] != ']');
    return length;
}

/* A formula may be copied from a report with the target's name before it. */
static size_t length_of_target(const char *text, size_t length, const char *target) {
    size_t at = strspn(text, " [");
    if (strncmp(text + at, target, strlen(target)) != 0)
        return 0;
    at += strlen(target);
    at += strspn(text + at, " ]");
    return at < length && text[at] == '=' ? at + 1 : 0;
}

/* Numbers that were only written to have something there may be far off, so the fit is tried from
 * others too. They stray further as the tries go on. */
static void fit_from_many_starts(const Search *search, Expression *formula) {
    const TermSearch *state = search->state;
    Sample sample = {0};
    if (!sample_features_of(&sample, formula, formula->root, MOST_SOLVED_FEATURES))
        return;
    const size_t rows = MIN(state->problem.search_rows, MOST_WALK_ROWS);
    sample_rows(search, state->tools, 0, rows, &sample);
    Expression written, trial;
    expression_copy(&written, formula);
    expression_relax(&written, &sample, FREE_CONSTANTS);
    const Walk walk = {.random = &(Random){(uint64_t)engine_settings(search->engine)->seed}};
    const double floor = snapping_for(search, 0, rows).floor;
    double best = INFINITY;
    for (int start = 0; start < GUESS_STARTS; start++) {
        const double reach = 1 + (double)start * start * start / GUESS_STARTS;
        expression_copy(&trial, &written);
        for (Item *item = trial.items + 1; start && item < trial.items + trial.count; item++)
            if (item->free && item->op == ITEM_TERM && chance(&walk, 50))
                item->number *= chance(&walk, 80) ? draw_between(&walk, 1 / reach, reach)
                                                  : -draw_between(&walk, 1 / reach, reach);
        const double loss = floor + solver_fit(state->tools->solver, &sample, &trial,
                                               (Stopping){GUESS_ITERATIONS, 1e-4, floor});
        if (loss < best * (1 - least_formula_gain)) {
            best = loss;
            expression_copy(formula, &trial);
        }
    }
}

static lineal_status read_guess(const Search *search, const Vocabulary *vocabulary,
                                const char *text, size_t length, lineal_error *error) {
    TermSearch *state = search->state;
    const Language *language = &search->language;
    const size_t skipped = length_of_target(text, length, vocabulary->names[vocabulary->count]);
    Expression read, formula;
    expression_open(&read, state->problem.not_negative);
    TRY(expression_parse(&read, text + skipped, length - skipped, vocabulary, error));
    read.root = sum_apply(&read, LINEAL_SUB, read.root,
                          sum_of_constant(&read, vocabulary->offsets[vocabulary->count]));
    expression_copy(&formula, &read);
    if (!search->table->classes)
        fit_from_many_starts(search, &formula);
    lineal_instruction *code =
        region_take(&state->region, ANY_NODE, language->longest, sizeof *code);
    if (!code)
        return OUT_OF_MEMORY(error);
    state->guesses[state->guess_count] =
        (Program){code, terms_of_formula(search, &formula, false, code)};
    if (!state->guesses[state->guess_count++].length)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "it passes --max-size or --length, or one of its terms has over %d operations, "
                    "too deep a nesting or a number beyond float32",
                    LONGEST_TERM);
    return LINEAL_OK;
}

static lineal_status read_all(const Search *search, const Vocabulary *vocabulary, const char *text,
                              lineal_error *error) {
    const TermSearch *state = search->state;
    while (*(text += strspn(text, "; "))) {
        if (state->guess_count == MOST_GUESSES)
            return FAIL(error, LINEAL_BAD_SETTING, "--guess: at most %d formulas", MOST_GUESSES);
        const size_t length = length_of_guess(text);
        const lineal_status status = read_guess(search, vocabulary, text, length, error);
        if (status) {
            error_prefix(error, "--guess '%.*s': ", (int)MIN(length, 80), text);
            return status;
        }
        text += length;
    }
    return LINEAL_OK;
}

lineal_status terms_read_guesses(const Search *search, lineal_error *error) {
    const lineal_table *table = search->table;
    double *offsets = calloc(table->features + 1, sizeof *offsets);
    if (!offsets)
        return OUT_OF_MEMORY(error);
    for (size_t column = 0; column <= table->features; column++)
        offsets[column] = table->info[column].offset;
    const Vocabulary vocabulary = {table->names, offsets, table->features, search->language.own};
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    const lineal_status status =
        read_all(search, &vocabulary, engine_settings(search->engine)->guess, error);
    float_mode_swap(mode);
    free(offsets);
    return status;
}
