/* The formulas of --guess, as programs with their constants fitted. */
#include "search/formulas/offspring.h"

#include "base/error.h"
#include "search/formulas/pieces.h"

/* Starts from which a guess is fitted, and steps from each. */
enum { GUESS_STARTS = 200, GUESS_ITERATIONS = 50 };

/* Up to the next semicolon that is in no column's name. */
static size_t length_of_guess(const char *text) {
    size_t length = 0;
    for (bool bracketed = false; text[length] && (bracketed || text[length] != ';'); length++)
        bracketed = text[length] == '[' || (bracketed && text[length] != ']');
    return length;
}

/* Numbers that were only written to have something there may be far off, so the fit is tried from
 * others too. They stray further as the tries go on. */
static NodeId fit_from_many_starts(const Search *search, NodeId formula) {
    const Problem *problem = problem_of(search);
    Fitter *fitter = problem->tools->fitter;
    const Sample sample = sample_part(&problem->centred.sample, 0,
                                      MIN(problem->first_validation, MOST_WALK_ROWS), NULL);
    const NodeId relaxed = fitter_relax(fitter, &sample, formula, (Freedom){FREE_CONSTANTS});
    Parameter written[MOST_PARAMETERS];
    memcpy(written, fitter->parameters, sizeof written);
    Random random = {(uint64_t)engine_settings(search->engine)->seed};
    const double floor = exact_error * exact_error * problem->variance * 1e-4;
    double best = INFINITY;
    for (int start = 0; relaxed && start < GUESS_STARTS; start++) {
        const double reach = 1 + (double)start * start * start / GUESS_STARTS;
        for (uint32_t i = 0; i < fitter->count; i++) {
            const double sign = chance(&random, 80) ? 1 : -1;
            fitter->parameters[i] = written[i];
            if (start && !written[i].is_exponent && chance(&random, 50))
                fitter->parameters[i].value *= sign * draw_between(&random, 1 / reach, reach);
        }
        const double loss = floor + fitter_fit(fitter, (Stopping){GUESS_ITERATIONS, 1e-4, floor});
        if (loss < best * (1 - least_formula_gain)) {
            best = loss;
            formula = fitter_settle(fitter, relaxed);
        }
    }
    return formula;
}

static NodeId with_offset(Expression *expression, Node node, const void *table) {
    const NodeId id = expression_make(expression, node);
    return node.op == NODE_FEATURE
               ? expression_apply(
                     expression, LINEAL_ADD, id,
                     expression_constant(expression,
                                         ((const lineal_table *)table)->info[node.index].offset))
               : id;
}

static lineal_status read_guess(const Search *search, const char *text, size_t length,
                                lineal_error *error) {
    Problem *problem = search->state;
    const lineal_table *table = search->table;
    const Vocabulary vocabulary = {(const char *const *)table->names, table->features,
                                   search->language.own};
    const size_t skipped = length_of_target(text, length, table->names[table->features]);
    Expression *expression = tools_begin(problem->tools, &problem->centred);
    NodeId formula;
    TRY(expression_parse(expression, text + skipped, length - skipped, &vocabulary, &formula,
                         error));
    expression_rewrite(expression, &formula, 1, with_offset, table);
    formula = expression_simplify(
        expression,
        expression_apply(expression, LINEAL_SUB, formula,
                         expression_constant(expression, table->info[table->features].offset)));
    if (!table->classes)
        formula = fit_from_many_starts(search, formula);
    lineal_instruction *code =
        region_take(&problem->region, ANY_NODE, search->language.longest, sizeof *code);
    if (!code)
        return OUT_OF_MEMORY(error);
    problem->guesses[problem->guess_count] =
        (Program){code, terms_write(search, expression, formula, false, code)};
    if (!problem->guesses[problem->guess_count++].length)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "it passes --max-size or --length, or one of its terms has over %d operations, "
                    "too deep a nesting or a number beyond float32",
                    LONGEST_TERM);
    return LINEAL_OK;
}

static lineal_status guess_from_units(const Search *search, lineal_error *error) {
    Problem *problem = search->state;
    uint32_t features[MOST_WALK_FEATURES];
    const uint32_t count = search->language.features;
    if (!problem->units.columns || count > MOST_WALK_FEATURES)
        return LINEAL_OK;
    for (uint32_t i = 0; i < count; i++)
        features[i] = i;
    tools_begin(problem->tools, &problem->centred);
    const NodeId product =
        product_of_units(problem, problem->tools->fitter, features, count, count);
    if (!product)
        return LINEAL_OK;
    lineal_instruction *code =
        region_take(&problem->region, ANY_NODE, search->language.longest, sizeof *code);
    if (!code)
        return OUT_OF_MEMORY(error);
    problem->of_units = (Program){
        code, terms_write(search, &problem->tools->fitter->expression, product, true, code)};
    return LINEAL_OK;
}

lineal_status terms_read_guesses(const Search *search, lineal_error *error) {
    TRY(guess_from_units(search, error));
    const char *text = engine_settings(search->engine)->guess;
    while (*(text += strspn(text, "; "))) {
        if (problem_of(search)->guess_count == MOST_GUESSES)
            return FAIL(error, LINEAL_BAD_SETTING, "--guess: at most %d formulas", MOST_GUESSES);
        const size_t length = length_of_guess(text);
        const lineal_status status = read_guess(search, text, length, error);
        if (status) {
            error_prefix(error, "--guess '%.*s': ", (int)MIN(length, 80), text);
            return status;
        }
        text += length;
    }
    return LINEAL_OK;
}
