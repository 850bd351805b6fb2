/* Offspring from a walk over whole formulas. The walk keeps nothing for itself: it starts from a
 * member of the front or from scratch, and what it finds joins the population as a program. */
#include "search/terms/terms.h"

#include "model/domain.h"
#include <float.h>

double unexplained_share(const Search *search, double loss) {
    const TermSearch *state = search->state;
    const bool absolute = engine_scoring(search->engine)->loss == LOSS_ABSOLUTE;
    return (absolute ? loss * loss : loss) / (state->problem.variance + DBL_MIN);
}

double walk_budget(const Search *search, const Mating *mating) {
    const double effort = engine_settings(search->engine)->formulas;
    if (!mating->front || effort == 0)
        return 0;
    const int64_t generation = mating->generation;
    const double width = fmax(1, search->language.features / lawful_features);
    const Front *front = mating->front;
    const bool lawful =
        unexplained_share(search, front_member(front, front->count - 1)->loss) * width <
        lawful_share;
    if (lawful && generation % WALK_PERIOD == 1)
        return effort * walk_work;
    /* Otherwise only in generations 1, 4, 16 and so on, and briefly at first. */
    const bool due = !(generation & (generation - 1)) && !(__builtin_ctzll(generation) & 1);
    return due ? effort * walk_work * fmin((double)generation / FULL_WALK_GENERATION, 1) : 0;
}

/* Of a wide table, those of the parent and a few others. */
static bool choose_features(const Search *search, Random *random, const Expression *parent,
                            Sample *sample) {
    const uint32_t features = search->language.features;
    sample->count = 0;
    if (features <= MOST_WALK_FEATURES) {
        while (sample->count < features) {
            sample->columns[sample->count].feature = sample->count;
            sample->count++;
        }
        return true;
    }
    const bool whole = sample_features_of(sample, parent, parent->root, MOST_WALK_FEATURES);
    for (int draw = 0; draw < FURTHER_WALK_FEATURES && sample->count < MOST_WALK_FEATURES; draw++) {
        const uint32_t feature = random_below(random, features);
        if (!sample_column(sample, feature))
            sample->columns[sample->count++].feature = feature;
    }
    return whole;
}

static bool fit_weights_of(Solver *solver, const Sample *sample, Expression *formula) {
    EACH_CHILD (term, formula, formula->root) {
        formula->items[term].number = 0;
        formula->items[term].free = true;
    }
    return solver_fit(solver, sample, formula, (Stopping){4, 0.01}) < INFINITY;
}

/* The loss that the front has for programs of up to this size, as a share of the variance. */
static double bar_for(const Search *search, const Front *front, uint32_t size) {
    uint32_t index = 0;
    while (index + 1 < front->count && front->members[index + 1] <= band_of(size))
        index++;
    return unexplained_share(search, front_member(front, index)->loss + search->loss_floor);
}

/* The formula that most betters the front on all rows of the sample; NULL if none comes near. */
static Expression *best_of_archive(const Search *search, const Walk *walk, const Sample *sample,
                                   const Front *front) {
    const double unit = search->target_scale * search->target_scale /
                        (((const TermSearch *)search->state)->problem.variance + DBL_MIN);
    Expression *best = NULL;
    double least = hopeful_ratio;
    for (uint32_t level = 0; level < FORMULA_LEVELS; level++) {
        Expression *formula = &walk->archive->formulas[level];
        if (isinf(walk->archive->losses[level]))
            continue;
        const uint32_t size = expression_operations(formula, formula->root) + 1;
        const double bar = bar_for(search, front, size);
        expression_relax(formula, sample, FREE_CONSTANTS);
        const double loss = unit * solver_fit(walk->solver, sample, formula,
                                              (Stopping){6, 1e-3, 0, least * bar / unit});
        const double ratio = (loss + exact_error * exact_error) / bar;
        if (ratio < least) {
            best = formula;
            least = ratio * (1 - least_formula_gain);
        }
    }
    return best;
}

/* Few rows can hide a feature's weak part in a term, so its exponents are fitted again on all. */
static double finish(const Search *search, Solver *solver, const Sample *sample,
                     Expression *formula) {
    Expression freed;
    expression_copy(&freed, formula);
    expression_relax(&freed, sample, FREE_EXPONENTS);
    const double loss = solver_fit(solver, sample, &freed, (Stopping){FORMULA_ITERATIONS, 1e-3});
    if (isinf(loss))
        return loss;
    solver_snap(solver, sample, &freed, loss, snapping_for(search, loss, sample->rows));
    expression_copy(formula, &freed);
    return loss;
}

/* A formula that may be a law needs no margin around the ranges, and may count on the rows. */
static bool is_sound(const Search *search, const FormulaTools *tools, Program program,
                     double loss) {
    const Problem *problem = &((const TermSearch *)search->state)->problem;
    const Domain domain = {program, problem->scaled, tools->intervals};
    return terms_are_regular(&search->language, program) ||
           (loss * search->target_scale * search->target_scale < lawful_share * problem->variance &&
            domain_holds_near_rows(&domain, NULL, MIN(problem->search_rows, MOST_WALK_ROWS)));
}

uint32_t terms_by_walk(const Search *search, const Worker *worker, Mating *mating, double work,
                       lineal_instruction *child) {
    const TermSearch *state = search->state;
    const FormulaTools *tools = &state->tools[worker->index];
    Random *random = &mating->random;
    const Front *front = mating->front;
    uint32_t small = 1;
    while (small < front->count && front_member(front, small)->size <= LARGEST_LAW)
        small++;
    const FrontEntry *entry = front_member(front, random_below(random, small));
    Expression parent;
    Sample sample;
    formula_of_terms(search, (Program){entry->code, entry->length}, NULL, &parent);
    const bool whole = choose_features(search, random, &parent, &sample);
    const size_t rows = state->problem.search_rows, count = MIN(rows, MOST_WALK_ROWS);
    sample_rows(search, tools, random_below(random, rows - count + 1), count, &sample);
    const bool inherits = whole && random_below(random, 100) < WALK_FROM_FRONT_ODDS &&
                          fit_weights_of(tools->solver, &sample, &parent);

    Walk walk = {
        tools->solver,  random,        search->language.allowed, state->problem.not_negative,
        tools->archive, search->engine};
    walk_formulas(&walk, &sample, inherits ? &parent : NULL, work);
    Expression *best =
        engine_must_stop(search->engine) ? NULL : best_of_archive(search, &walk, &sample, front);
    const double loss = best ? finish(search, tools->solver, &sample, best) : INFINITY;
    const uint32_t length = best ? terms_of_formula(search, best, true, child) : 0;
    mating->estimate =
        length && is_sound(search, tools, (Program){child, length}, loss) ? 0 : INFINITY;
    return length;
}
