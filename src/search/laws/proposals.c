/* Changes to a formula. A new term or factor starts faint, or is made up for by the rest of its
 * term, so that the fit sets out from about the parent's values. */
#include "search/laws/proposals.h"

#include "exec/scalar/math.h"
#include "search/laws/pieces.h"
#include "search/tunables.h"

static double draw_exponent(const Walk *walk) {
    static const double exponents[] = {-1, -1, -1, -0.5, 0.5, 1, 2, -2};
    return exponents[random_below(walk->random, COUNT_OF(exponents))];
}

static bool has_odd_sign(const Expression *formula, ItemId term) {
    EACH_CHILD (factor, formula, term)
        if (is_odd(formula->items[factor].number) && !expression_keeps_sign(formula, factor))
            return true;
    return false;
}

/* By least squares on logarithms, in which rows near 0 count for little. */
static void match_exponents(Walk *walk, Expression *formula, ItemId term, const double *values,
                            const double *wanted) {
    const Sample *sample = &walk->sample;
    double columns[MOST_SOLVED_FEATURES + 2][BLOCK_ROWS], logs[BLOCK_ROWS], mix[MOST_UNKNOWNS];
    SampleColumn ratios = {.values = columns[1], .logs = logs};
    double mean = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        ratios.values[row] = wanted[row] / values[row];
        mean += fabs(wanted[row]) * sample->roots[row] / (double)sample->rows;
    }
    solver_prepare(walk->solver, &ratios, sample->rows);
    for (size_t row = 0; row < sample->rows; row++)
        columns[0][row] = MIN(fabs(wanted[row]) * sample->roots[row] / mean, 1);
    uint32_t count = 1, features[MOST_SOLVED_FEATURES + 1];
    for (const SampleColumn *column = sample->columns; column < sample->columns + sample->count;
         column++) {
        for (size_t row = 0; column->positive && row < sample->rows; row++)
            columns[count][row] = columns[0][row] * column->logs[row];
        features[count] = column->feature;
        count += column->positive;
    }
    for (size_t row = 0; row < sample->rows; row++)
        columns[count][row] = columns[0][row] * logs[row];
    solver_regress(walk->solver, (const double(*)[BLOCK_ROWS])columns, count, sample->rows, mix);
    for (uint32_t i = 1; i < count; i++)
        if (fabs(mix[i]) < most_exponent_shift)
            term_take_factor(
                formula, term,
                expression_add(formula, (Item){mix[i], features[i], .op = ITEM_FEATURE}));
}

static bool match_coefficient(Walk *walk, Expression *formula, ItemId term, const double *wanted) {
    double values[BLOCK_ROWS], along = 0, own = 0, other = 0;
    if (!solver_values(walk->solver, &walk->sample, formula, term, values))
        return false;
    for (size_t row = 0; row < walk->sample.rows; row++) {
        const double a = values[row] * walk->roots[row], b = wanted[row] * walk->roots[row];
        along += a * b;
        own += fabs(a);
        other += fabs(b);
    }
    formula->items[term].number *= copysign(other / own, along);
    return isnormal(formula->items[term].number);
}

bool match_term(Walk *walk, Expression *formula, ItemId term, const double *wanted) {
    double values[BLOCK_ROWS];
    if (!solver_values(walk->solver, &walk->sample, formula, term, values))
        return false;
    match_exponents(walk, formula, term, values, wanted);
    return match_coefficient(walk, formula, term, wanted);
}

/* A term that is being changed, and the values that it is then to come near. */
typedef struct {
    ItemId term;
    double wanted[BLOCK_ROWS];
} Change;

/* A term of the root can aim at all that the others leave of the target. */
static bool begin_change(Walk *walk, const Expression *formula, ItemId term, Change *change) {
    double whole[BLOCK_ROWS];
    change->term = term;
    if (!term || !solver_values(walk->solver, &walk->sample, formula, term, change->wanted))
        return false;
    EACH_CHILD (outer, formula, formula->root)
        if (outer == term &&
            solver_values(walk->solver, &walk->sample, formula, formula->root, whole))
            for (size_t row = 0; row < walk->sample.rows; row++)
                change->wanted[row] += walk->sample.targets[row] - whole[row];
    return true;
}

static bool end_change(Walk *walk, Expression *formula, const Change *change) {
    const uint32_t odds = has_odd_sign(formula, change->term) ? MATCHED_ODDS / 2 : MATCHED_ODDS;
    return (chance(walk, odds) ? match_term : match_coefficient)(walk, formula, change->term,
                                                                 change->wanted);
}

static bool scale_to(const Walk *walk, Expression *formula, ItemId piece, double size) {
    const double factor = size / typical_size(walk, formula, piece);
    sum_times(formula, piece, factor);
    return isnormal(factor);
}

static bool add_term(Walk *walk, Expression *formula) {
    const ItemId sum =
        chance(walk, ROOT_TERM_ODDS) ? formula->root : draw_site(walk, formula, ANY_SUM).id;
    ItemId piece =
        chance(walk, CONSTANT_TERM_ODDS) ? sum_of_constant(formula, 1) : draw_piece(walk, formula);
    uint32_t sibling = random_below(walk->random, 2 * expression_children(formula, sum));
    EACH_CHILD (term, formula, sum)
        if (!sibling--)
            piece = sum_apply(formula, LINEAL_MUL, piece, copy_of_term(formula, term));
    const double size = typical_size(walk, formula, sum);
    if (!scale_to(walk, formula, piece, either_sign(walk, faint_share * size)))
        return false;
    const ItemId term = expression_add(formula, (Item){1, .op = ITEM_TERM});
    term_multiply(formula, term, piece);
    expression_append(formula, sum, term);
    return true;
}

/* One term, or else all of a sum's but at most one, in a bracket. */
static ItemId term_to_multiply(const Walk *walk, Expression *formula) {
    const Site site = draw_site(walk, formula, ANY_TERM);
    const uint32_t count = expression_children(formula, site.parent);
    if (count < 2 || !chance(walk, GATHERED_ODDS))
        return site.id;
    const bool leaves_one = count > 2 && chance(walk, 40);
    if (leaves_one)
        expression_unlink(formula, site.parent, site.id);
    const ItemId bracket = expression_add(
        formula, (Item){1, .child = formula->items[site.parent].child, .op = LINEAL_COPY});
    const ItemId term = expression_add(formula, (Item){1, .op = ITEM_TERM});
    formula->items[site.parent].child = 0;
    term_multiply(formula, term, bracket);
    expression_append(formula, site.parent, term);
    if (leaves_one)
        expression_append(formula, site.parent, site.id);
    return term;
}

static ItemId one_plus(Expression *formula, ItemId piece, double exponent) {
    const ItemId sum = sum_apply(formula, LINEAL_ADD, sum_of_constant(formula, 1), piece);
    return sum_power(formula, sum, exponent);
}

static bool add_bracket(Walk *walk, Expression *formula) {
    Change change;
    const ItemId piece = draw_piece(walk, formula);
    const double size =
        chance(walk, 50) ? either_sign(walk, 5 * faint_share) : draw_between(walk, 0.3, 5);
    if (!begin_change(walk, formula, term_to_multiply(walk, formula), &change) ||
        !scale_to(walk, formula, piece, size))
        return false;
    term_multiply(formula, change.term, one_plus(formula, piece, draw_exponent(walk)));
    return end_change(walk, formula, &change);
}

/* A function of the argument, or its square, its reciprocal, or a power of 1 more or less. */
static ItemId shape_of(const Walk *walk, Expression *formula, ItemId argument, bool scaled) {
    const unsigned op = draw_function(walk);
    const ItemId call =
        scaled ? sum_apply(formula, op, argument, 0) : scaled_call(walk, formula, op, argument);
    if (chance(walk, BARE_FUNCTION_ODDS))
        return call;
    const double sign = either_sign(walk, 1);
    if (op == LINEAL_EXP || chance(walk, BRACKETED_FUNCTION_ODDS))
        return one_plus(formula, sum_times(formula, call, sign), chance(walk, 50) ? -1 : 1);
    return sum_power(formula, call, chance(walk, 30) ? -1 : 2 * sign);
}

static bool add_function(Walk *walk, Expression *formula) {
    Change change;
    if (!begin_change(walk, formula, term_to_multiply(walk, formula), &change))
        return false;
    const ItemId argument = draw_argument(walk, formula);
    term_multiply(formula, change.term,
                  chance(walk, BARE_ARGUMENT_ODDS)
                      ? sum_power(formula, argument, chance(walk, 50) ? 1 : draw_exponent(walk))
                      : shape_of(walk, formula, argument, false));
    return end_change(walk, formula, &change);
}

/* A wrong function of the right argument fits well enough to reveal that argument. */
static bool change_function(Walk *walk, Expression *formula) {
    Change change;
    const Site site = draw_site(walk, formula, ANY_FUNCTION);
    if (!begin_change(walk, formula, site.parent, &change))
        return false;
    Item *items = formula->items;
    expression_unlink(formula, site.parent, site.id);
    ItemId argument = site.id;
    if (items[site.id].op == LINEAL_COPY && items[items[site.id].child].next && chance(walk, 80)) {
        const ItemId first = items[site.id].child;
        const ItemId second = copy_of_term(formula, items[first].next);
        argument = sum_apply(formula, LINEAL_DIV, copy_of_term(formula, first), second);
        argument = sum_power(formula, argument, either_sign(walk, chance(walk, 70) ? 1 : 0.5));
    } else {
        items[argument].op = LINEAL_COPY;
        items[argument].number = 1;
    }
    const bool scaled = chance(walk, 30);
    term_multiply(formula, site.parent,
                  chance(walk, 10)   ? argument
                  : chance(walk, 25) ? one_plus(formula, argument, draw_exponent(walk))
                                     : shape_of(walk, formula, argument, scaled));
    return end_change(walk, formula, &change);
}

/* Puts a sum under a function that is nearly a straight line there, or under a root or a
 * reciprocal with each of its terms changed to suit. */
static bool wrap_sum(Walk *walk, Expression *formula) {
    Change change;
    const ItemId sum = draw_site(walk, formula, ANY_SUM).id;
    if (!solver_values(walk->solver, &walk->sample, formula, sum, change.wanted))
        return false;
    const ItemId inner =
        expression_add(formula, (Item){1, .child = formula->items[sum].child, .op = LINEAL_COPY});
    formula->items[sum].child = change.term = expression_add(formula, (Item){1, .op = ITEM_TERM});
    const bool as_power = chance(walk, 30), scaled = chance(walk, 50);
    const unsigned op = draw_function(walk);
    term_multiply(formula, change.term,
                  as_power ? sum_power(formula, inner, draw_exponent(walk))
                  : scaled ? sum_apply(formula, op, inner, 0)
                           : scaled_call(walk, formula, op, inner));
    return match_coefficient(walk, formula, change.term, change.wanted);
}

static bool change_exponent(Walk *walk, Expression *formula) {
    Change change;
    const Site site = draw_site(walk, formula, ANY_FACTOR);
    if (!begin_change(walk, formula, site.parent, &change))
        return false;
    Item *factor = &formula->items[site.id];
    if (factor->op == ITEM_FEATURE && formula->not_negative[factor->feature])
        return false;
    if (factor->op == ITEM_FEATURE || chance(walk, 30))
        factor->number += either_sign(walk, 1);
    else
        factor->number = chance(walk, 50) ? draw_exponent(walk) : factor->number * 1.01;
    return end_change(walk, formula, &change);
}

/* Exponents and coefficients can make up for each other so well that a fit creeps. */
static bool round_exponents(Walk *walk, Expression *formula) {
    const bool halves = chance(walk, 50), all = chance(walk, 50);
    bool changed = false;
    for (ItemId term = formula->count; --term;) {
        Change change;
        bool rounds = false;
        EACH_CHILD (factor, formula, term)
            rounds |= formula->items[term].op == ITEM_TERM &&
                      !is_whole(2 * formula->items[factor].number);
        if (!rounds || (!all && chance(walk, 50)) || !begin_change(walk, formula, term, &change))
            continue;
        EACH_CHILD (factor, formula, term) {
            double *exponent = &formula->items[factor].number;
            if (!is_whole(2 * *exponent))
                *exponent = halves ? rint(2 * *exponent) / 2 : rint(*exponent);
        }
        changed |= match_coefficient(walk, formula, term, change.wanted);
    }
    return changed;
}

static bool drop_term(Walk *walk, Expression *formula) {
    const Site site = draw_site(walk, formula, ANY_TERM);
    expression_unlink(formula, site.parent, site.id);
    return site.id && formula->items[site.parent].child;
}

static bool drop_function(Walk *walk, Expression *formula) {
    Change change;
    const Site site = draw_site(walk, formula, ANY_FUNCTION);
    if (!begin_change(walk, formula, site.parent, &change))
        return false;
    expression_unlink(formula, site.parent, site.id);
    return end_change(walk, formula, &change);
}

bool expand_term(Expression *formula, ItemId sum, ItemId holder) {
    Item *items = formula->items;
    EACH_CHILD (bracket, formula, holder) {
        if (items[bracket].op != LINEAL_COPY || items[bracket].number != 1)
            continue;
        expression_unlink(formula, sum, holder);
        expression_unlink(formula, holder, bracket);
        EACH_CHILD (inner, formula, bracket) {
            const ItemId term = expression_clone(formula, formula, inner);
            term_multiply(formula, term, copy_of_term(formula, holder));
            expression_append(formula, sum, term);
        }
        return true;
    }
    return false;
}

/* So that a bracket's terms can go their own ways. */
static bool expand_bracket(Walk *walk, Expression *formula) {
    const Site site = draw_site(walk, formula, ANY_TERM);
    return expand_term(formula, site.parent, site.id);
}

/* Those that bring in something new have many ways to do so, of which few are any good. */
static const Proposal proposals[] = {{add_term, 26, 8},
                                     {add_bracket, 19, 4},
                                     {add_function, 18, 8},
                                     {change_function, 12, 3},
                                     {wrap_sum, 4, 2},
                                     {change_exponent, 5, 1},
                                     {round_exponents, 6, 1, true},
                                     {drop_term, 4, 1},
                                     {drop_function, 3, 1},
                                     {expand_bracket, 3, 1}};

const Proposal *draw_proposal(Random *random) {
    uint32_t draw = random_below(random, 100);
    const Proposal *proposal = proposals;
    while (draw >= proposal->odds)
        draw -= proposal++->odds;
    return proposal;
}
