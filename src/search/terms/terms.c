/* Sums of terms: a program computes several, and a readout weighs them. */
#include "search/terms/terms.h"

#include "base/error.h"
#include "exec/results.h"

enum { INSTRUCTIONS_PER_TERM = 8 };

/* Enough terms for a linear model of a small table and then some, or a few for each class. More
 * rows can bear more of them. */
static int64_t automatic_terms(const lineal_settings *settings, const lineal_table *table) {
    int64_t terms = MIN(MAX((int64_t)table->features + 4, 12), 24);
    terms = MAX(terms, (int64_t)MIN(table->rows / 40, 20));
    terms = MIN(MAX(terms, 8 + 4 * (int64_t)table->classes), MOST_TERMS);
    if (settings->registers == AUTO)
        return terms;
    return MIN(settings->registers - MIN(howmany(settings->registers, 4), MOST_WORKING_REGISTERS),
               MOST_TERMS);
}

static lineal_status resolve(lineal_settings *settings, const lineal_table *table,
                             lineal_error *error) {
    const size_t classes = table->classes;
    if (settings->readout == AUTO)
        settings->readout = automatic_terms(settings, table);
    if (classes > MOST_READOUT_CLASSES)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--readout: it takes at most %d classes, and there are %zu",
                    MOST_READOUT_CLASSES, classes);
    if (settings->loss == LOSS_OWN)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--readout: it cannot be fitted to a loss of the caller's own");
    if (settings->loss == LOSS_HAMMING || settings->ops & operators_with(OPERATOR_LOGICAL))
        return FAIL(error, LINEAL_BAD_SETTING, "--readout: logical operators are for plain LGP");
    if (settings->selection == SELECTION_LEXICASE)
        return FAIL(error, LINEAL_BAD_SETTING, "--readout: --selection lexicase is for plain LGP");
    if (settings->registers == AUTO)
        settings->registers = settings->readout + MOST_WORKING_REGISTERS;
    if (settings->registers <= settings->readout)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--registers: a readout of %d terms needs %d or more", (int)settings->readout,
                    (int)settings->readout + 1);
    if (settings->validation == 1)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--validation: that share leaves no row to search on");
    if (settings->length.least == AUTO)
        settings->length = (LengthRange){1, INSTRUCTIONS_PER_TERM * settings->readout};
    bool proportional = false;
    if (settings->loss == AUTO)
        TRY(has_proportional_noise(table, &proportional, error));
    if (settings->loss == AUTO)
        settings->loss = classes ? LOSS_LOG : proportional ? LOSS_RELATIVE : LOSS_SQUARED;
    if (classes)
        settings->refinement = settings->formulas = 0;
    if (settings->stop_at == AUTO)
        settings->stop_at = setting_given(settings, "generations") || settings->time_limit > 0
                                ? STOP_NEVER
                                : STOP_AT_EXACT;
    if (classes && settings->stop_at == STOP_AT_EXACT)
        settings->stop_at = STOP_NEVER;
    if (settings->max_size != UNLIMITED && settings->max_size < (int64_t)classes)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--max-size: a model of %zu classes has an instruction for each at least",
                    classes);
    return LINEAL_OK;
}

/* Copies a stretch of the problem's rows to each node. */
static lineal_status copy_rows(TermSearch *state, Pool *pool, size_t first, size_t count,
                               Columns **columns, lineal_error *error) {
    size_t *rows = calloc(count + 1, sizeof *rows);
    *columns = region_take(&state->region, ANY_NODE, pool_size(pool), sizeof **columns);
    for (size_t i = 0; rows && i < count; i++)
        rows[i] = first + i;
    lineal_status status = rows && *columns
                               ? columns_copy(state->problem.scaled, rows, count, false, pool,
                                              &state->region, *columns, error)
                               : OUT_OF_MEMORY(error);
    free(rows);
    return status;
}

static lineal_status set_up_fitting(const Search *search, lineal_error *error) {
    TermSearch *state = search->state;
    const Problem *problem = &state->problem;
    const Language *language = &search->language;
    Pool *pool = engine_pool(search->engine);
    Region *region = &state->region;
    region->topology = pool_topology(pool);
    const size_t fitted = MIN(problem->scaled->rows, MOST_FITTED_ROWS);
    const FitterLimits limits = {
        MIN(language->registers, language->outputs + MOST_WORKING_REGISTERS), language->registers,
        language->longest, LONGEST_TERM, fitted};
    state->fitters = region_take(region, ANY_NODE, pool_size(pool), sizeof *state->fitters);
    state->tools = region_take(region, ANY_NODE, pool_size(pool), sizeof *state->tools);
    for (uint32_t index = 0; !region->failed && index < pool_size(pool); index++) {
        const int node = pool_worker(pool, index)->node;
        state->fitters[index] =
            fitter_open(engine_settings(search->engine), engine_scoring(search->engine),
                        SEARCH_FIT_POLICY, limits, region, node);
        state->tools[index] = formula_tools_open(search, region, node);
    }
    lineal_status status = region->failed
                               ? OUT_OF_MEMORY(error)
                               : copy_rows(state, pool, 0, fitted, &state->fitting_columns, error);
    return status ? status
                  : copy_rows(state, pool, problem->search_rows, problem->validation_rows,
                              &state->validation_columns, error);
}

/* Powers and arcsines are slow, and seldom fit by chance. Unless the operators were picked out,
 * they are left to the walks over formulas. A model can be a little smaller than its program's
 * size, which counts a weight and an intercept that may not be needed. */
static Language language_of_terms(const lineal_settings *settings, const Problem *problem) {
    const uint32_t usual = settings_or_defaults(NULL).ops, classes = problem->scaled->classes;
    Language language =
        language_for(settings, problem->scaled->features, settings->readout,
                     usual & ~settings->ops ? 0 : 1U << LINEAL_POW | 1U << LINEAL_ASIN);
    language.table = problem->scaled;
    language.ranges = problem->wide_ranges;
    language.rows = (uint32_t)MIN(problem->search_rows, UINT32_MAX);
    language.most_size = settings->max_size == UNLIMITED ? UINT32_MAX
                         : classes                       ? settings->max_size - 1
                                                         : settings->max_size + SIZE_SLACK;
    language.term_size = classes > 2 ? 2 * (classes - 2) : 0;
    return language;
}

static lineal_status open_search(Search *search, const lineal_settings *resolved,
                                 lineal_error *error) {
    TermSearch *state = search->state = calloc(1, sizeof *state);
    const lineal_table *table = search->table;
    lineal_status status =
        state ? problem_prepare(&state->problem, table, resolved, error) : OUT_OF_MEMORY(error);
    if (status)
        return status;
    const Problem *problem = &state->problem;
    lineal_table searched = *problem->scaled;
    const double rows = (double)(searched.rows = problem->search_rows);
    status = engine_create(&searched, resolved, resolved->readout, SEARCH_FIT_POLICY,
                           &search->engine, error);
    if (status)
        return status;
    const lineal_settings *settings = engine_settings(search->engine);
    search->language = language_of_terms(settings, problem);
    search->target_scale = problem->scales[table->features];
    search->loss_scale = settings->loss == LOSS_RELATIVE ? problem->relative_unit
                         : is_quadratic(settings->loss)
                             ? search->target_scale * search->target_scale
                             : search->target_scale;
    search->validation_rows = problem->validation_rows;
    const double worth = table->classes
                             ? penalty_rows
                             : penalty_rows + fmin(penalty_for_few_rows / rows, most_for_few_rows);
    search->penalty_rate = settings->parsimony * fmax(worth / rows, least_penalty) *
                           (table->classes ? penalty_for_classes : 1);
    search->loss_floor = table->classes ? class_floor_rows / rows
                         : settings->loss != LOSS_ABSOLUTE
                             ? exact_error * exact_error * problem->variance + 1e-30
                             : exact_error * sqrt(problem->variance) + 1e-30;
    TRY(set_up_fitting(search, error));
    return terms_read_guesses(search, error);
}

static void close_search(Search *search) {
    TermSearch *state = search->state;
    if (state) {
        region_release(&state->region);
        problem_clear(&state->problem);
    }
    free(state);
}

/* Takes the constants of whole terms in turn from a random one. Half of the steps are damped. */
static void refine(const Search *search, const Worker *worker, Random *random,
                   lineal_instruction *code, uint32_t length) {
    Terms terms;
    terms_split(&terms, search->language.outputs, (Program){code, length});
    Variable variables[EXTRA_TERMS];
    uint32_t count = 0, first = random_below(random, terms.count);
    for (uint32_t i = 0; i < terms.count; i++) {
        const Program block = terms.blocks[terms.present[(first + i) % terms.count]];
        for (uint32_t at = 0; at < 2 * block.length && count < EXTRA_TERMS; at++)
            if (block.code[at / 2].kinds[at % 2] == LINEAL_CONSTANT &&
                (int)at % 2 < operator_table[block.code[at / 2].op].operands)
                variables[count++] = (Variable){block.code - code, block.length, at / 2, at % 2};
    }
    if (!count)
        return;
    const double damping = random_below(random, 2) ? 1 : 1.0 / (2 << random_below(random, 3));
    const TermSearch *state = search->state;
    fitter_step_constants(&state->fitters[worker->index],
                          engine_columns(search->engine, worker->index), code, length, variables,
                          count, damping);
}

/* Candidates come SCREEN_WIDTH at a time, so while there are few, many slots get none. */
static uint32_t vary(const Search *search, const Worker *worker, Mating *mating,
                     lineal_instruction *child) {
    const double work = walk_budget(search, mating);
    if (work > 0 && !engine_must_stop(search->engine)) {
        causal_phase(worker->clock, PART_FORMULAS);
        const uint32_t length = terms_by_walk(search, worker, mating, work, child);
        causal_phase(worker->clock, PART_BREED);
        return length;
    }
    const double first = fmax(
        first_candidates, least_candidates / (double)engine_settings(search->engine)->population);
    const double candidates =
        fmin(first + (double)mating->generation * candidates_growth, most_candidates);
    const uint32_t rounds =
        engine_must_stop(search->engine)
            ? 0
            : (uint32_t)(candidates / SCREEN_WIDTH + random_unit(&mating->random));
    mating->estimate = rounds ? 0 : INFINITY;
    if (!rounds)
        return 0;
    if (mating->breeding != BY_REFINEMENT)
        return terms_by_brood(search, worker, mating, rounds, child);
    causal_phase(worker->clock, PART_REFINE);
    memcpy(child, mating->parent.code, mating->parent.length * sizeof *child);
    refine(search, worker, &mating->random, child, mating->parent.length);
    causal_phase(worker->clock, PART_BREED);
    if (!terms_are_regular(&search->language, (Program){child, mating->parent.length}))
        mating->estimate = INFINITY;
    return mating->parent.length;
}

/* Guesses fill generation 0. Under --max-size the last slot is the constant, which always fits. */
static uint32_t start(const Search *search, uint32_t place, lineal_instruction *child) {
    const TermSearch *state = search->state;
    const lineal_settings *settings = engine_settings(search->engine);
    if (settings->max_size != UNLIMITED && place + 1 == settings->population &&
        place >= state->guess_count)
        return terms_join(&search->language, &(Terms){0}, child);
    if (!state->guess_count)
        return 0;
    const Program guess = state->guesses[place % state->guess_count];
    memcpy(child, guess.code, guess.length * sizeof *child);
    return guess.length;
}

static uint32_t size_of(const Language *language, Program program) {
    return terms_size(language->outputs, program);
}

const Representation sum_of_terms = {resolve,
                                     open_search,
                                     terms_randomly,
                                     vary,
                                     terms_sketch,
                                     terms_list,
                                     FRONT_SHARE,
                                     .refines = true,
                                     .scored_share = SCORED_SHARE,
                                     .close = close_search,
                                     .size = size_of,

                                     .start = start};
