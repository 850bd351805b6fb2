/* A walk over formulas: change one from the archive, fit it, and if it beats all that are as
 * simple, snap its numbers and keep it. */
#include "search/laws/walk.h"

#include "exec/scalar/math.h"
#include "search/laws/pieces.h"
#include "search/laws/proposals.h"
#include "search/tunables.h"

/* Errors count in proportion to the target down to a size that differs from walk to walk, since
 * noise may or may not shrink with the target. */
static void choose_rows(Walk *walk, const Sample *all) {
    Sample *sample = &walk->sample;
    *sample = *all;
    const size_t most = chance(walk, 50) ? BLOCK_ROWS : BLOCK_ROWS / 2;
    sample->rows = MIN(all->rows, most);
    const size_t first =
        SAMPLE_GRAIN * random_below(walk->random, (all->rows - sample->rows) / SAMPLE_GRAIN + 1);
    for (uint32_t i = 0; i < sample->count; i++) {
        sample->columns[i].values += first;
        sample->columns[i].logs += first;
    }
    sample->targets += first;
    sample->roots = walk->roots;
    double knee = 0, sum = 0, squares = 0;
    for (size_t row = 0; row < sample->rows; row++)
        knee += fabs(sample->targets[row]) / (double)sample->rows;
    knee = knee * draw_between(walk, least_knee, most_knee) + 1e-100;
    walk->rows = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        const double root = walk->roots[row] =
            all->roots[first + row] * knee / (fabs(sample->targets[row]) + knee);
        walk->rows += root > 0;
        sum += root * root;
    }
    for (size_t row = 0; row < sample->rows; row++) {
        const double weighted = (walk->roots[row] /= sqrt(sum)) * sample->targets[row];
        squares += weighted * weighted;
    }
    walk->floor = exact_formula_error * exact_formula_error * squares;
}

/* A sum under a root or in a denominator is a plain sum for a power of the target, where a fit sees
 * each new term's worth at once. The weights keep errors as they would be in the target itself. */
static void raise_targets(Walk *walk, double power) {
    for (size_t row = 0; row < walk->sample.rows; row++) {
        const double target = walk->sample.targets[row], raised = precise_pow(fabs(target), power);
        walk->targets[row] = target == 0 ? 0 : is_odd(power) ? copysign(raised, target) : raised;
        walk->roots[row] = target == 0 ? 0 : walk->roots[row] * fabs(target / (power * raised));
    }
    walk->sample.targets = walk->targets;
}

/* Half a percent or so of noisy rows may have the other sign. NaN if more do. */
static double sign_of_targets(const Sample *sample) {
    double sum = 0, magnitudes = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        sum += sample->targets[row];
        magnitudes += fabs(sample->targets[row]);
    }
    return fabs(sum) > 0.99 * magnitudes ? copysign(1, sum) : NAN;
}

/* The power that undoes the outermost bracket of a start, or for none a random one. */
static double choose_power(const Walk *walk, const Expression *start) {
    static const double powers[] = {2, 2, -1, -1, -2};
    double power = powers[random_below(walk->random, COUNT_OF(powers))];
    if (!chance(walk, RAISED_TARGET_ODDS))
        return 1;
    if (start)
        EACH_CHILD (factor, start, start->items[start->root].child) {
            const double inverse = 1 / start->items[factor].number;
            if (start->items[factor].op == LINEAL_COPY && (fabs(inverse) == 2 || inverse == -1))
                power = inverse;
        }
    return is_odd(power) || !isnan(sign_of_targets(&walk->sample)) ? power : 1;
}

static void raise_formula(Expression *formula, double power, double sign) {
    formula->root = sum_times(formula, sum_power(formula, formula->root, power), sign);
}

/* A constant term counts 1, any other 2, and a function 1. */
static uint32_t level_of(const Expression *formula, ItemId id) {
    const Item *item = &formula->items[id];
    uint32_t level =
        item->op == ITEM_TERM ? 1 + (item->child != 0) : item->op != LINEAL_COPY && item->child;
    EACH_CHILD (child, formula, id)
        level += level_of(formula, child);
    return level;
}

static uint32_t unknowns_of(const Expression *formula, ItemId id) {
    uint32_t count = formula->items[id].free;
    EACH_CHILD (child, formula, id)
        count += unknowns_of(formula, child);
    return count;
}

static double bar_at(const Walk *walk, uint32_t level) {
    double bar = level < FORMULA_LEVELS ? INFINITY : 0;
    for (uint32_t below = 0; below <= MIN(level, FORMULA_LEVELS - 1); below++)
        bar = MIN(bar, walk->archive->losses[below]);
    return bar * (1 - least_formula_gain);
}

/* By generalised cross-validation, so that unknowns gain nothing from noise. */
static double fair_loss(const Walk *walk, const Expression *formula, double loss) {
    const double share = 1 - unknowns_of(formula, formula->root) / walk->rows;
    return share > 0.25 ? loss / (share * share) + walk->floor : INFINITY;
}

static void fit_and_offer(Walk *walk, Expression *formula) {
    Archive *archive = walk->archive;
    const double bar = bar_at(walk, level_of(formula, formula->root));
    double loss = solver_fit(walk->solver, &walk->sample, formula,
                             (Stopping){FORMULA_ITERATIONS, least_formula_gain, walk->floor, bar});
    if (!(fair_loss(walk, formula, loss) < bar))
        return;
    const double tolerance = snapping_rows / (walk->rows - unknowns_of(formula, formula->root));
    loss =
        solver_snap(walk->solver, &walk->sample, formula, loss, (Snapping){tolerance, walk->floor});
    loss = fair_loss(walk, formula, loss);
    expression_simplify(&archive->trial, formula);
    const uint32_t level = level_of(&archive->trial, archive->trial.root);
    if (archive->trial.full || !(loss < bar_at(walk, level)))
        return;
    expression_copy(&archive->formulas[level], &archive->trial);
    for (uint32_t above = level + 1; above < FORMULA_LEVELS; above++)
        archive->losses[above] = archive->losses[above] < loss ? archive->losses[above] : INFINITY;
    archive->losses[level] = loss;
}

static void start_from_powers(Walk *walk) {
    Expression *formula = &walk->archive->best_trial;
    expression_open(formula, walk->not_negative);
    formula->root = sum_of_constant(formula, 1);
    if (!match_term(walk, formula, formula->items[formula->root].child, walk->sample.targets))
        return;
    expression_relax(formula, &walk->sample, FREE_EXPONENTS);
    fit_and_offer(walk, formula);
}

/* The simpler of two, since large formulas gain most by mere size. FORMULA_LEVELS for none. */
static uint32_t draw_parent(const Walk *walk) {
    uint32_t levels[FORMULA_LEVELS], count = 0;
    for (uint32_t level = 0; level < FORMULA_LEVELS; level++)
        if (walk->archive->losses[level] < INFINITY)
            levels[count++] = level;
    const uint32_t a = random_below(walk->random, count), b = random_below(walk->random, count);
    return count ? levels[chance(walk, SIMPLER_PARENT_ODDS) ? MIN(a, b) : a] : FORMULA_LEVELS;
}

static void relax(const Walk *walk, Expression *formula, Freedom freedom) {
    uint32_t terms = 0;
    for (ItemId id = 1; id < formula->count; id++)
        terms += formula->items[id].op == ITEM_TERM && formula->items[id].child;
    const bool roomy = terms * (walk->sample.count + 1) <= fmin(walk->rows, 1.5 * MOST_UNKNOWNS);
    expression_relax(formula, &walk->sample,
                     roomy || freedom == FREE_CONSTANTS ? freedom : FREE_EXPONENTS);
}

static void step_from(Walk *walk, uint32_t level) {
    Archive *archive = walk->archive;
    const Proposal *proposal = draw_proposal(walk->random);
    double best = INFINITY;
    for (uint32_t draw = 0; draw < proposal->draws; draw++) {
        expression_copy(&archive->trial, &archive->formulas[level]);
        if (!proposal->change(walk, &archive->trial))
            continue;
        expression_relax(&archive->trial, &walk->sample, FREE_EXPONENTS);
        const double promise =
            proposal->draws > 1 ? solver_promise(walk->solver, &walk->sample, &archive->trial) : 0;
        if (promise < best)
            expression_copy(&archive->best_trial, &archive->trial);
        best = fmin(best, promise);
    }
    if (isinf(best))
        return;
    relax(walk, &archive->best_trial,
          proposal->holds_exponents || chance(walk, HELD_EXPONENT_ODDS) ? FREE_CONSTANTS
          : chance(walk, ABSENT_FEATURE_ODDS)                           ? FREE_ABSENT_FEATURES
                                                                        : FREE_EXPONENTS);
    fit_and_offer(walk, &archive->best_trial);
}

/* A readout adds an intercept, which a power of the formula is better without. */
static void start_from(Walk *walk, const Expression *start, double power) {
    Expression *formula = &walk->archive->best_trial;
    expression_copy(formula, start);
    if (power != 1) {
        EACH_CHILD (term, formula, formula->root)
            if (!formula->items[term].child)
                expression_unlink(formula, formula->root, term);
        raise_formula(formula, power, 1);
        expand_term(formula, formula->root, formula->items[formula->root].child);
        raise_targets(walk, power);
    }
    relax(walk, formula, FREE_EXPONENTS);
    fit_and_offer(walk, formula);
}

void walk_formulas(Walk *walk, const Sample *sample, const Expression *start, double work) {
    const double end = solver_work(walk->solver) + work;
    Archive *archive = walk->archive;
    choose_rows(walk, sample);
    for (uint32_t level = 0; level < FORMULA_LEVELS; level++)
        archive->losses[level] = INFINITY;
    const double power = choose_power(walk, start),
                 sign = is_odd(power) ? 1 : sign_of_targets(&walk->sample);
    if (start)
        start_from(walk, start, power);
    if (power != 1 && !start)
        raise_targets(walk, power);
    if (draw_parent(walk) == FORMULA_LEVELS)
        start_from_powers(walk);
    for (uint32_t steps = 0, level;
         solver_work(walk->solver) + steps * least_step_work < end &&
         (level = draw_parent(walk)) < FORMULA_LEVELS && !engine_must_stop(walk->engine);
         steps++)
        step_from(walk, level);
    for (uint32_t level = 0; power != 1 && level < FORMULA_LEVELS; level++)
        if (archive->losses[level] < INFINITY)
            raise_formula(&archive->formulas[level], 1 / power, sign);
}
