/* Offspring from a walk over whole formulas. The walk keeps nothing for itself: it starts from a
 * member of the front or from scratch, and what it finds joins the population as a program. */
#include "search/formulas/offspring.h"

#include "expression/algebra.h"
#include "search/formulas/walk.h"

static void take_feature(Walk *walk, const View *view, uint32_t feature) {
    for (uint32_t i = 0; i < walk->feature_count; i++)
        if (walk->features[i] == feature)
            return;
    if (walk->feature_count == MOST_WALK_FEATURES)
        return;
    walk->features[walk->feature_count++] = feature;
    if (view->ranges[feature].least > 0)
        walk->positives[walk->positive_count++] = feature;
}

/* Of a wide table, those of the parent and a few others. */
static void choose_features(const Search *search, Walk *walk, NodeId parent) {
    const View *view = &problem_of(search)->centred;
    const uint32_t features = search->language.features;
    const bool wide = features > MOST_WALK_FEATURES;
    const NodeList order = expression_order(walk->expression, &parent, 1);
    EACH_NODE (id, order)
        if (wide && walk->expression->nodes[id].op == NODE_FEATURE)
            take_feature(walk, view, walk->expression->nodes[id].index);
    for (uint32_t i = 0; i < (wide ? FURTHER_WALK_FEATURES : features); i++)
        take_feature(walk, view, wide ? random_below(walk->random, features) : i);
}

static const FrontEntry *smallest_exact(const Search *search, const Front *front) {
    uint32_t index = 0;
    while (front_member(front, index)->loss >= search->loss_floor)
        index++;
    return front_member(front, index);
}

/* A small member of the front, with its readout. */
static NodeId draw_parent(const Search *search, const Tools *tools, const Sample *sample,
                          Mating *mating) {
    Expression *expression = &tools->fitter->expression;
    uint32_t small = 1;
    while (small < mating->front->count && front_member(mating->front, small)->size <= LARGEST_LAW)
        small++;
    const FrontEntry *entry = front_member(mating->front, random_below(&mating->random, small));
    /* All that an exact one lacks is brevity. */
    if (front_member(mating->front, small - 1)->loss < search->loss_floor &&
        chance(&mating->random, 50))
        entry = smallest_exact(search, mating->front);
    return expression_simplify(
        expression, terms_formula(search, tools, sample, (Program){entry->code, entry->length}));
}

/* The best that the front has of up to this size. */
static const FrontEntry *rival_of(const Front *front, uint32_t size) {
    uint32_t index = 0;
    while (index + 1 < front->count && front->members[index + 1] <= band_of(size))
        index++;
    return front_member(front, index);
}

/* Its loss, as a share of the variance. */
static double bar_for(const Search *search, const Front *front, uint32_t size) {
    return unexplained_share(search, rival_of(front, size)->loss + search->loss_floor);
}

/* The formula that most betters the front on all rows of the sample, in the walk's archive; 0 if
 * none comes near. Snapping may yet shrink one that is a little worse. */
static NodeId best_of_archive(const Search *search, const Walk *walk, const Sample *sample,
                              const Front *front) {
    const double variance = problem_of(search)->variance + 1e-300;
    NodeId best = 0;
    double least = 1 + 2 * least_formula_gain;
    for (uint32_t level = 0; level < FORMULA_LEVELS; level++) {
        NodeId formula = walk->losses[level] < INFINITY ? walk_result(walk, level) : 0;
        const double bar =
            bar_for(search, front, expression_size(walk->expression, &formula, 1) + 1);
        if (!formula ||
            !(formula = fitter_relax(walk->fitter, sample,
                                     fit_thresholds(walk->fitter, sample, formula, walk->scratch),
                                     (Freedom){FREE_CONSTANTS})))
            continue;
        const double loss =
                         fitter_fit(walk->fitter, (Stopping){6, 1e-3, 0, least * bar * variance}),
                     ratio = (loss / variance + exact_error * exact_error) / bar;
        if (ratio < least) {
            best = expression_simplify(walk->expression, fitter_settle(walk->fitter, formula));
            expression_import(walk->archive, walk->expression, &best, 1);
            least = ratio * (1 - least_formula_gain);
        }
    }
    return walk->archive->full ? 0 : best;
}

/* Few rows can hide a feature's weak part in a term, so its exponents are fitted again on all. That
 * may take about as long as the walk, and longer only for an exact fit. */
static NodeId finish(const Problem *problem, const Tools *tools, const Sample *sample,
                     NodeId formula, double work, double *loss) {
    Fitter *fitter = tools->fitter;
    if (!(formula =
              fitter_relax(fitter, sample, fit_thresholds(fitter, sample, formula, tools->spare),
                           (Freedom){FREE_EXPONENTS})))
        return 0;
    fitter->most_work = work + walk_work / 4;
    *loss = fitter_fit(fitter, (Stopping){FORMULA_ITERATIONS, 1e-3});
    if (*loss < exact_error * exact_error * problem->variance)
        fitter->most_work = 0;
    Snapping snapping = snapping_for(sample, *loss);
    *loss = fitter_snap(fitter, *loss, snapping);
    formula = expression_simplify(&fitter->expression, fitter_settle(fitter, formula));
    if (isinf(*loss) || !(formula = fitter_free_constants(fitter, sample, formula)))
        return 0;
    snapping.all = true;
    *loss = fitter_snap(fitter, *loss, snapping);
    return fitter_settle(fitter, formula);
}

/* A formula that may be a law needs no margin around the ranges, and may count on the rows. One
 * with a pole must fit closely and far better than its rival, unless that may have one too: in a
 * loose fit a pole only stands in for a bump. Brevity alone is no reason for one. */
static bool may_join(const Search *search, const Tools *tools, const Sample *sample,
                     const Front *front, NodeId formula, Program program, double loss) {
    const Problem *problem = problem_of(search);
    const uint32_t size = terms_size(search->language.outputs, program);
    const FrontEntry *rival = rival_of(front, size);
    const Domain domain = tools_domain(tools, &problem->centred, &formula, 1);
    const double share = loss / problem->variance;
    if (terms_are_regular(&search->language, program))
        return true;
    const FrontEntry *best = front_member(front, front->count - 1);
    if (best->loss <= search->loss_floor &&
        terms_are_regular(&search->language, (Program){best->code, best->length}))
        return false;
    return (share < law_share * law_share && share * pole_gain < bar_for(search, front, size)) ||
           !terms_are_regular(&search->language, (Program){rival->code, rival->length}) ||
           (share < law_share &&
            (domain_is_plainly_regular(&domain) ||
             domain_holds_near_rows(&domain, sample->values, sample->rows,
                                    domain.values + tools->fitter->expression.capacity)));
}

uint32_t terms_by_walk(const Search *search, const Worker *worker, Mating *mating,
                       lineal_instruction *child) {
    mating->estimate = INFINITY;
    mating->front = mating->island_front;
    /* With little effort to spend, walks are both fewer and shorter. */
    const double effort = mating->front->payoff.walking, share = fmin(2 * sqrt(effort), 1);
    if (engine_must_stop(search->engine) || mating->place >= share)
        return 0;
    const double work = engine_settings(search->engine)->formulas * walk_work * effort / share *
                        effort_at(mating->place / share);
    const Problem *problem = problem_of(search);
    Tools *tools = &problem->tools[worker->index];
    Expression *expression = tools_begin(tools, &problem->centred);
    const Sample sample = sample_part(&problem->centred.sample, 0,
                                      MIN(problem->first_validation, MOST_WALK_ROWS), NULL);
    Walk walk = {
        tools->fitter,  expression,   &tools->archive, &mating->random, search->language.allowed,
        search->engine, tools->spare, problem};
    const NodeId parent = draw_parent(search, tools, &sample, mating);
    choose_features(search, &walk, parent);
    walk_formulas(&walk, &sample, parent, work);
    NodeId best = engine_must_stop(search->engine)
                      ? 0
                      : best_of_archive(search, &walk, &sample, mating->front);
    double loss = INFINITY;
    expression_import(tools_begin(tools, &problem->centred), walk.archive, &best, 1);
    if (!best || !(best = finish(problem, tools, &sample, best, work, &loss)))
        return 0;
    if (!keeps_units(problem, tools, divide_logarithms(problem, tools, &problem->centred, best)))
        return 0;
    const uint32_t length = terms_write(search, expression, best, true, child);
    if (length &&
        may_join(search, tools, &sample, mating->front, best, (Program){child, length}, loss))
        mating->estimate = 0;
    return length;
}
