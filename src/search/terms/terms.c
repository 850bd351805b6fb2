/* Sums of terms: a program computes several, and a readout weighs them. */
#include "base/error.h"
#include "base/float_mode.h"
#include "exec/results.h"
#include "search/choice/choice.h"
#include "search/formulas/offspring.h"
#include "search/terms/convergence.h"
#include "search/terms/variation.h"
#include "search/tunables.h"

enum { INSTRUCTIONS_PER_TERM = 8 };

/* The search's sizes may pass --max-size by the weight and the intercept that a law does without.
 */
enum { SIZE_SLACK = 2 };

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
    if (settings->noise == AUTO)
        settings->noise = settings->loss == AUTO;
    if (settings->loss == AUTO)
        settings->loss = classes ? LOSS_LOG : LOSS_SQUARED;
    if (classes || settings->loss != LOSS_SQUARED)
        settings->noise = OFF;
    if (classes)
        settings->refinement = settings->formulas = 0;
    if (settings->stop_at == AUTO)
        settings->stop_at = setting_given(settings, "generations") || settings->time_limit > 0
                                ? STOP_NEVER
                                : STOP_AT_EXACT;
    if (classes && settings->stop_at == STOP_AT_EXACT)
        settings->stop_at = STOP_NEVER;
    return LINEAL_OK;
}

static lineal_status open_tools(const Search *search, lineal_error *error) {
    Problem *problem = search->state;
    Pool *pool = engine_pool(search->engine);
    problem->region.topology = pool_topology(pool);
    problem->tools =
        region_take(&problem->region, ANY_NODE, pool_size(pool), sizeof *problem->tools);
    for (uint32_t index = 0; !problem->region.failed && index < pool_size(pool); index++)
        problem->tools[index] =
            tools_open(problem, engine_settings(search->engine), pool_worker(pool, index)->node);
    return problem->region.failed ? OUT_OF_MEMORY(error) : terms_read_guesses(search, error);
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
    language.unit_system = &problem->units.system;
    language.units = problem->units.columns;
    language.rows = (uint32_t)MIN(problem->search_rows, UINT32_MAX);
    language.most_size = settings->max_size == UNLIMITED ? UINT32_MAX
                         : classes                       ? settings->max_size
                                                         : settings->max_size + SIZE_SLACK;
    language.term_size = classes > 2 ? 2 * (classes - 2) : 0;
    return language;
}

static lineal_status set_up(Search *search, lineal_settings resolved, lineal_error *error) {
    Problem *problem = search->state = calloc(1, sizeof *problem);
    const lineal_table *table = search->table;
    TRY(problem ? problem_prepare(problem, table, &resolved, error) : OUT_OF_MEMORY(error));
    lineal_table searched = *problem->scaled;
    const double rows = (double)(searched.rows = problem->search_rows);
    TRY(engine_create(&searched, &resolved, resolved.readout,
                      (FitPolicy){class_ridge, fragility_cost,
                                  problem->has_trends ? readout_keeps_trends : NULL, search},
                      &search->engine, error));
    const lineal_settings *settings = engine_settings(search->engine);
    search->language = language_of_terms(settings, problem);
    search->target_scale = problem->scales[table->features];
    search->loss_scale =
        search->target_scale *
        (is_quadratic(settings->loss) || settings->loss == LOSS_RELATIVE ? search->target_scale
                                                                         : 1) *
        (settings->loss == LOSS_RELATIVE ? problem->relative_unit : 1);
    search->validation_rows = problem->validation_rows;
    search->penalty_rate = settings->parsimony * fmax(penalty_rows / rows, least_penalty) *
                           (table->classes ? penalty_for_classes : 1);
    const double error_floor = exact_error * sqrt(problem->variance) * search->target_scale;
    search->loss_floor =
        table->classes ? class_floor_rows / rows
                       : error_floor * (settings->loss == LOSS_ABSOLUTE ? 1 : error_floor) + 1e-30;
    if (settings->stop_at == STOP_AT_EXACT)
        find_neighbours(problem);
    return open_tools(search, error);
}

static lineal_status open_search(Search *search, const lineal_settings *resolved,
                                 lineal_error *error) {
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    const lineal_status status = set_up(search, *resolved, error);
    float_mode_swap(mode);
    return status;
}

static void close_search(Search *search) {
    if (search->state)
        problem_clear(search->state);
    free(search->state);
}

static uint32_t vary_as_part(Variation *variation, int part, const Search *search,
                             const Worker *worker, Mating *mating, lineal_instruction *child) {
    causal_phase(worker->clock, part);
    const uint32_t length = variation(search, worker, mating, child);
    causal_phase(worker->clock, PART_BREED);
    return length;
}

/* Offspring that are fitted in double take many times as long as the rest. So that they run side by
 * side, they all come in one generation of a period. Gives their share of this one. */
static double share_due(const Mating *mating, double share, double longest_period) {
    const int64_t period = (int64_t)fmin(longest_period, 1 / share);
    return mating->generation % period == 1 % period ? share * (double)period : 0;
}

/* Candidates come SCREEN_WIDTH at a time, so while there are few, many slots get none. */
static uint32_t vary(const Search *search, const Worker *worker, Mating *mating,
                     lineal_instruction *child) {
    if (mating->island_front->payoff.walking > 0)
        return vary_as_part(terms_by_walk, PART_FORMULAS, search, worker, mating, child);
    if (mating->front &&
        random_unit(&mating->random) < share_due(mating, STEP_ODDS / 100.0, WALK_PERIOD))
        return terms_by_step(search, worker, mating, child);
    mating->estimate = INFINITY;
    if (engine_must_stop(search->engine))
        return 0;
    if (mating->place <
        share_due(mating, engine_settings(search->engine)->refinement, REFINEMENT_PERIOD))
        return vary_as_part(terms_by_refinement, PART_REFINE, search, worker, mating, child);
    const double candidates = candidates_in(mating->generation) * effort_at(mating->place);
    const uint32_t rounds = (uint32_t)(candidates / SCREEN_WIDTH + random_unit(&mating->random));
    return rounds ? terms_by_screening(search, worker, mating, rounds, child) : 0;
}

/* Guesses fill generation 0, or else its first slot has what the units suggest. Under --max-size or
 * a trend the last slot is the constant, which always fits. */
static uint32_t start(const Search *search, uint32_t place, lineal_instruction *child) {
    const Problem *problem = problem_of(search);
    const lineal_settings *settings = engine_settings(search->engine);
    if ((settings->max_size != UNLIMITED || problem->has_trends) &&
        place + 1 == settings->population && place >= problem->guess_count)
        return terms_join(&search->language, &(Terms){0}, child);
    if (!problem->guess_count && (place || !problem->of_units.length))
        return 0;
    const Program guess =
        problem->guess_count ? problem->guesses[place % problem->guess_count] : problem->of_units;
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
                                     .scored_share = SCORED_SHARE,
                                     .has_converged = terms_have_converged,
                                     .credit = credit_offspring,
                                     .close = close_search,
                                     .size = size_of,
                                     .start = start};
