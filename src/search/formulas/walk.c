/* A walk over formulas: change one from the archive, fit it, and if it beats all that are as
 * simple, snap its numbers and keep it. */
#include "search/formulas/walk.h"

#include "exec/scalar/math.h"
#include "search/formulas/matching.h"
#include "search/formulas/proposals.h"

/* What a step costs at least, in the fitter's work, so that a walk of failures ends too. */
static const double least_step_work = 2e4;

/* Errors count in proportion to the target down to a size that differs from walk to walk, since
 * noise may or may not shrink with the target. */
static void choose_rows(Walk *walk, const Sample *all) {
    const size_t most = (size_t)LEAST_WALK_ROWS << random_below(walk->random, 2);
    const size_t rows = MIN(all->rows, most);
    const Sample part = sample_part(
        all,
        DOUBLE_GRAIN * (size_t)random_below(walk->random, (all->rows - rows) / DOUBLE_GRAIN + 1),
        rows, NULL);
    double small = 0, squares = 0;
    for (size_t row = 0; row < rows; row++)
        small += part.roots[row] * fabs(part.targets[row]) / (double)rows;
    small = draw_between(walk->random,
                         sample_typical(&part, part.targets) / small_target_reach + 1e-300,
                         small_target_reach * small + 1e-300);
    walk->rows = 0;
    for (size_t row = 0; row < rows; row++) {
        const double root = walk->roots[row] =
            part.roots[row] * small / (part.roots[row] * fabs(part.targets[row]) + small);
        walk->rows += root > 0;
        squares += root * root * part.targets[row] * part.targets[row];
    }
    walk->sample = sample_part(&part, 0, rows, walk->roots);
    walk->floor = exact_error * exact_error / 25 * squares / walk->sample.total;
}

static NodeId odd_product(const Walk *walk) {
    NodeId product = expression_constant(walk->expression, 1);
    for (uint32_t bits = walk->odd; bits; bits &= bits - 1)
        product = expression_apply(
            walk->expression, LINEAL_MUL, product,
            expression_leaf(walk->expression, NODE_FEATURE, walk->features[__builtin_ctz(bits)]));
    return product;
}

/* A sum under a root or in a denominator is a plain sum for a power of the target, where a fit sees
 * each new term's worth at once. The weights keep errors as they would be in the target itself. */
static void raise_targets(Walk *walk) {
    const double power = walk->power;
    for (size_t row = 0; row < walk->sample.rows; row++) {
        const double target = walk->sample.targets[row],
                     raised = precise_pow(fabs(walk->targets[row]), power);
        walk->targets[row] = target == 0 ? 0 : is_odd(power) ? copysign(raised, target) : raised;
        walk->roots[row] = target == 0 ? 0 : walk->roots[row] * fabs(target / (power * raised));
    }
    walk->sample.targets = walk->targets;
}

/* Leaves the targets over the odd product, and returns their sign. Half a percent or so of noisy
 * rows may have the other one. NaN if more do. */
static double divide_targets(Walk *walk) {
    const Sample *sample = &walk->sample;
    double sum = 0, magnitudes = 0;
    fitter_values(walk->fitter, sample, odd_product(walk), walk->targets);
    for (size_t row = 0; row < sample->rows; row++) {
        walk->targets[row] = sample->targets[row] / walk->targets[row];
        sum += copysign(sample->targets[row], walk->targets[row]);
        magnitudes += fabs(sample->targets[row]);
    }
    return fabs(sum) > 0.99 * magnitudes ? copysign(1, sum) : NAN;
}

/* The power that undoes the outermost bracket of a start, or for none a random one. */
static double choose_power(const Walk *walk, const Parts *start) {
    static const double powers[] = {2, 2, -1, -1, -2};
    double power = powers[random_below(walk->random, COUNT_OF(powers))];
    if (!chance(walk->random, RAISED_TARGET_ODDS))
        return 1;
    Parts product;
    expression_factors(walk->expression, start->count ? start->parts->node : 0, &product);
    for (const Part *factor = product.parts; factor < product.parts + product.count; factor++)
        if (operator_has(walk->expression->nodes[factor->node].op, OPERATOR_ADDITIVE) &&
            (fabs(factor->number) == 0.5 || factor->number == -1))
            power = 1 / factor->number;
    return power;
}

/* The parts that a formula has, whatever the features and exponents in its terms. */
static uint32_t level_of(const Walk *walk, NodeId formula) {
    Place place;
    return 2 * expression_place(walk->expression, formula, PLACE_TERM, UINT32_MAX, &place) -
           expression_place(walk->expression, formula, PLACE_CONSTANT, UINT32_MAX, &place) +
           expression_place(walk->expression, formula, PLACE_FUNCTION, UINT32_MAX, &place);
}

/* Those that are neither whole nor half. A law seldom has any, and a mere approximation many. */
static uint32_t count_free_exponents(const Walk *walk, NodeId formula) {
    const Node *nodes = walk->expression->nodes;
    const NodeList order = expression_order(walk->expression, &formula, 1);
    uint32_t count = 0;
    EACH_NODE (id, order)
        count += nodes[id].op == LINEAL_POW &&
                 is_constant(walk->expression, nodes[id].operands[1]) &&
                 !is_whole(2 * nodes[nodes[id].operands[1]].value);
    return count;
}

static double bar_at(const Walk *walk, uint32_t level) {
    double bar = level < FORMULA_LEVELS ? INFINITY : 0;
    for (uint32_t below = 0; below <= MIN(level, FORMULA_LEVELS - 1); below++)
        bar = MIN(bar, walk->losses[below]);
    return bar * (1 - least_formula_gain);
}

/* By generalised cross-validation, so that parameters gain nothing from noise. */
static double fair_loss(const Walk *walk, uint32_t parameters, double loss) {
    const double share = 1 - parameters / walk->rows;
    return share > 0.25 ? loss / (share * share) + walk->floor : INFINITY;
}

/* With less freedom than is asked for, if the rows cannot bear it. */
static NodeId relax(const Walk *walk, NodeId formula, Freedom freedom) {
    for (;; freedom.kind--) {
        const NodeId relaxed = fitter_relax(walk->fitter, &walk->sample, formula, freedom);
        if (walk->fitter->count <= fmin(walk->rows / 2, MOST_WALK_PARAMETERS) ||
            freedom.kind == FREE_CONSTANTS)
            return walk->fitter->count <= MOST_WALK_PARAMETERS ? relaxed : 0;
    }
}

static void fit_and_offer(Walk *walk, NodeId formula, int kind) {
    Fitter *fitter = walk->fitter;
    Expression *expression = walk->expression;
    const double bar = bar_at(walk, level_of(walk, formula));
    const NodeId relaxed =
        bar > 0 ? relax(walk, formula, (Freedom){kind, walk->positives, walk->positive_count}) : 0;
    double loss = relaxed ? fitter_fit(fitter, (Stopping){FORMULA_ITERATIONS, least_formula_gain,
                                                          walk->floor, bar})
                          : INFINITY;
    if (!(fair_loss(walk, fitter->count, loss) < bar))
        return;
    fitter_snap(fitter, loss,
                (Snapping){snapping_rows / (walk->rows - fitter->count), walk->floor});
    /* A start that explains nothing snaps to 0, and is kept as it came. */
    const NodeId snapped = expression_simplify(expression, fitter_settle(fitter, relaxed));
    formula =
        fit_thresholds(fitter, &walk->sample,
                       snapped ? snapped : expression_simplify(expression, formula), walk->scratch);
    if (!fitter_relax(fitter, &walk->sample, formula, (Freedom){FREE_CONSTANTS}))
        return;
    loss = fair_loss(walk, fitter->count, fitter_fit(fitter, (Stopping){0}));
    const uint32_t level = level_of(walk, formula) + count_free_exponents(walk, formula);
    if (!(loss < bar_at(walk, level)))
        return;
    expression_import(walk->archive, expression, &formula, 1);
    if (walk->archive->full)
        return;
    for (uint32_t above = level + 1; above < FORMULA_LEVELS; above++)
        walk->losses[above] = walk->losses[above] < loss ? walk->losses[above] : INFINITY;
    walk->formulas[level] = formula;
    walk->losses[level] = loss;
}

/* The simpler of two, since large formulas gain most by mere size. FORMULA_LEVELS for none. */
static uint32_t draw_parent(const Walk *walk) {
    uint32_t levels[FORMULA_LEVELS], count = 0;
    for (uint32_t level = 0; level < FORMULA_LEVELS; level++)
        if (walk->losses[level] < INFINITY)
            levels[count++] = level;
    const uint32_t a = random_below(walk->random, count), b = random_below(walk->random, count);
    return count ? levels[MIN(a, b)] : FORMULA_LEVELS;
}

static NodeId take_out(const Walk *walk, uint32_t level) {
    NodeId formula = walk->formulas[level];
    expression_truncate(walk->expression, 1);
    expression_import(walk->expression, walk->archive, &formula, 1);
    return formula;
}

static void step_from(Walk *walk, uint32_t level) {
    const Proposal *proposal = draw_proposal(walk->random);
    const NodeId parent = take_out(walk, level);
    fitter_values(walk->fitter, &walk->sample, parent, walk->residuals);
    for (size_t row = 0; row < walk->sample.rows; row++)
        walk->residuals[row] = walk->sample.targets[row] - walk->residuals[row];
    NodeId best = 0;
    double least = INFINITY;
    for (uint32_t draw = 0; draw < proposal->draws; draw++) {
        const NodeId child = proposal->change(walk, parent);
        const double promise = !child                 ? INFINITY
                               : proposal->draws == 1 ? 0
                               : relax(walk, child, (Freedom){FREE_EXPONENTS})
                                   ? fitter_promise(walk->fitter)
                                   : INFINITY;
        best = promise < least ? child : best;
        least = fmin(least, promise);
    }
    if (best)
        fit_and_offer(walk, best,
                      proposal->holds_exponents ? FREE_CONSTANTS : FREE_ABSENT_FEATURES);
}

/* A readout adds an intercept, which a power of the formula is better without. */
static void begin(Walk *walk, NodeId start) {
    Expression *expression = walk->expression;
    Parts sum;
    expression_terms(expression, start, &sum);
    walk->power = choose_power(walk, &sum);
    walk->odd = is_odd(walk->power) ? 0
                                    : find_odd_features(walk, expression_constant(expression, 1),
                                                        walk->sample.targets) %
                                          NO_SET;
    const double sign = divide_targets(walk);
    walk->power = is_odd(walk->power) || !isnan(sign) ? walk->power : 1;
    walk->odd = walk->power == 1 ? 0 : walk->odd;
    walk->sign = is_odd(walk->power) ? 1 : sign;
    if (walk->power != 1) {
        sum.constant = 0;
        start = expression_apply(expression, LINEAL_DIV, parts_write_sum(expression, &sum, 1),
                                 odd_product(walk));
        start = expression_power(expression, start, walk->power);
        start =
            sum.count ? expression_expand(expression, expression_simplify(expression, start)) : 0;
        raise_targets(walk);
    }
    if (start)
        fit_and_offer(walk, start, FREE_EXPONENTS);
    if (draw_parent(walk) == FORMULA_LEVELS &&
        (start = match_term(walk, expression_constant(expression, 1), walk->sample.targets)))
        fit_and_offer(walk, start, FREE_EXPONENTS);
}

void walk_formulas(Walk *walk, const Sample *sample, NodeId start, double work) {
    walk->fitter->work = 0;
    walk->fitter->most_work = 1.25 * work + walk_work / 8; /* for the last step */
    expression_truncate(walk->archive, 1);
    choose_rows(walk, sample);
    for (uint32_t level = 0; level < FORMULA_LEVELS; level++)
        walk->losses[level] = INFINITY;
    begin(walk, start);
    for (uint32_t level;
         walk->fitter->work < work && (level = draw_parent(walk)) < FORMULA_LEVELS &&
         !engine_must_stop(walk->engine);
         walk->fitter->work += least_step_work)
        step_from(walk, level);
    walk->fitter->most_work = walk->fitter->work + work / 2 + walk_work / 8;
}

NodeId walk_result(const Walk *walk, uint32_t level) {
    const NodeId root = expression_power(walk->expression, take_out(walk, level), 1 / walk->power);
    return expression_simplify(
        walk->expression,
        expression_times(walk->expression, walk->sign,
                         expression_apply(walk->expression, LINEAL_MUL, odd_product(walk), root)));
}
