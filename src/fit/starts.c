/* Finding where a fit should start. Only the parameters that the formula is not linear in are
 * drawn, on the scales of the columns; the others follow from them by linear least squares (Golub
 * and Pereyra). The best of each batch of draws is then fitted. */
#include "fit/estimation.h"

#include <string.h>

enum { SAMPLED_ROWS = 256, TRIAL_STEPS = 90, FINAL_STEPS = 6000 };

/* Draws in a batch, for each parameter that is drawn. A wave fits only in a narrow range. */
enum { DRAWS = 12, WAVE_DRAWS = 96 };

/* The search ends once so many fits have met at the best, or after so many times its least effort.
 */
enum { AGREEING_FITS = 3, MOST_PROLONGING = 4 };

/* Gains that are negligible for comparing fits, and for giving their digits. */
static const double trial_gain = 1e-9, final_gain = 1e-20;

/* Sums of squares that differ by a smaller share are the same fit. */
static const double same_fit = 1e-6;

/* A draw lies within this factor of a column's scale. */
static const double scale_reach = 30;

/* Which parameters each node depends on; a node's operands are older than it. */
static ParameterSet parameters_in(Expression *expression, NodeId root) {
    ParameterSet set = 0;
    const NodeList order = expression_order(expression, &root, 1);
    EACH_NODE (id, order)
        if (expression->nodes[id].op == NODE_PARAMETER)
            set |= (ParameterSet)1 << expression->nodes[id].index;
    return set;
}

void hints_from_formula(Hints *hints, Expression *expression, NodeId root, uint32_t count) {
    const uint32_t mark = expression->count;
    NodeId slopes[MOST_ESTIMATED];
    expression_derive(expression, root, expression_constant(expression, 1), slopes, count);
    for (uint32_t i = 0; i < count; i++) {
        const ParameterSet with = hints->linear | (ParameterSet)1 << i;
        hints->linear =
            slopes[i] && !(parameters_in(expression, slopes[i]) & with) ? with : hints->linear;
    }
    for (NodeId id = 0; id < mark; id++)
        hints->has_waves |=
            operator_table[expression->nodes[id].op].period > 0 && parameters_in(expression, id);
    expression_truncate(expression, mark);
}

typedef struct {
    Fitter *fitter;
    const Hints *hints;
    Random random;
    ParameterSet started, drawn;
    double starts[MOST_ESTIMATED], best[MOST_ESTIMATED], rounding;
    Outcome outcome;
    double oddity; /* of the best */
    uint32_t agreeing;
} StartSearch;

static void save(const Fitter *fitter, double *values) {
    for (uint32_t i = 0; i < fitter->count; i++)
        values[i] = fitter->parameters[i].value;
}

static void restore(Fitter *fitter, const double *values) {
    for (uint32_t i = 0; i < fitter->count; i++)
        memcpy(&fitter->parameters[i].value, &values[i], sizeof *values);
}

static double draw_factor(Random *random, double reach) {
    return pow(reach, 2 * random_unit(random) - 1);
}

/* A place within a column's range, or a power of its scale, or a number of no scale. */
static double draw_unbounded(StartSearch *search, uint32_t index) {
    static const double powers[] = {-1, -1, -1, 1, 1, -2, 2, -3, 0, 0, 0};
    Random *random = &search->random;
    const Hints *hints = search->hints;
    if (has_parameter(search->started, index) && chance(random, 50))
        return search->starts[index] * draw_factor(random, chance(random, 50) ? 2 : scale_reach);
    const Interval range =
        hints->ranges[random_below(random, MAX(hints->count - chance(random, 80), 1))];
    if (chance(random, 20))
        return range.least + random_unit(random) * (range.most - range.least);
    const double scale = chance(random, 70) ? range.most - range.least
                                            : fmax(fabs(range.least), fabs(range.most)),
                 power = powers[random_below(random, COUNT_OF(powers))],
                 reach = hints->has_waves && chance(random, 50)
                             ? 3 * (double)search->fitter->sample.rows
                         : chance(random, 15) ? pow(scale_reach, 3)
                                              : scale_reach;
    return (chance(random, 70) ? 1 : -1) * pow(scale > 0 ? scale : 1, power) *
           draw_factor(random, reach);
}

static double draw_value(StartSearch *search, uint32_t index) {
    const double value = draw_unbounded(search, index);
    const Interval bounds = search->fitter->bounds[index];
    if (value >= bounds.least && value <= bounds.most)
        return value;
    return isfinite(bounds.most - bounds.least)
               ? bounds.least + random_unit(&search->random) * (bounds.most - bounds.least)
           : isfinite(bounds.least) ? bounds.least + fabs(value)
                                    : bounds.most - fabs(value);
}

/* Gives these parameters their best values. Returns the sum of squares that is then left. */
static double solve_linear(Fitter *fitter, ParameterSet linear) {
    Parameter *parameters = fitter->parameters;
    bool held[MOST_ESTIMATED] = {0};
    double solution[MOST_ESTIMATED], step[MOST_ESTIMATED];
    for (uint32_t i = 0; i < fitter->count; i++) {
        held[i] = parameters[i].held;
        parameters[i].held |= !has_parameter(linear, i);
        parameters[i].value = parameters[i].held ? parameters[i].value : 0;
    }
    const double squares = fitter_linearise(fitter);
    least_squares_factor(&fitter->system, NULL, least_novelty);
    const double left = squares - least_squares_solution(&fitter->system, solution);
    for (uint32_t i = 0, k = 0; i < fitter->count; i++) {
        step[i] = parameters[i].held ? 0 : solution[k++];
        parameters[i].held = held[i];
    }
    fitter_move(fitter, step);
    return isfinite(left) ? left : INFINITY;
}

/* What tells equal fits apart. Without starts, a person would write positive numbers, and then the
 * slowest of a wave's aliases, on which the values hang least. */
static double oddity_of(const StartSearch *search) {
    Fitter *fitter = search->fitter;
    double distance = 0, negatives = 0, leverage = 0;
    fitter_linearise(fitter);
    for (uint32_t i = 0, k = 0; i < fitter->count; i++) {
        const double value = fitter->parameters[i].value, start = search->starts[i];
        if (fitter->parameters[i].held)
            continue;
        if (has_parameter(search->started, i))
            distance += fabs(value - start) / (fabs(value) + fabs(start) + 1e-300);
        negatives += value < 0 && has_parameter(search->drawn, i);
        leverage += value * value * normal_row(&fitter->system, k)[k];
        k++;
    }
    return 1e4 * distance + 10 * negatives + log(leverage + 1e-300);
}

static void offer(StartSearch *search, Outcome outcome) {
    const double best = search->outcome.squares,
                 margin = same_fit * outcome.squares + search->rounding;
    if (!(outcome.squares < best + margin))
        return;
    const bool same = outcome.squares > best - margin;
    const double oddity = oddity_of(search);
    search->agreeing = same ? search->agreeing + outcome.converged : outcome.converged;
    if (same && (outcome.converged == search->outcome.converged ? !(oddity < search->oddity - 0.01)
                                                                : !outcome.converged))
        return;
    search->outcome = outcome;
    search->oddity = oddity;
    save(search->fitter, search->best);
}

/* Afresh, or with `varies` the best so far with some of its values drawn again. */
static void try_batch(StartSearch *search, uint32_t draws, bool varies) {
    Fitter *fitter = search->fitter;
    const uint32_t count = (uint32_t)__builtin_popcountll(search->drawn),
                   surely = random_below(&search->random, count);
    double least = INFINITY, chosen[MOST_ESTIMATED] = {0};
    while (draws--) {
        restore(fitter, search->best);
        for (uint32_t i = 0, k = 0; i < fitter->count; i++)
            if (has_parameter(search->drawn, i) &&
                (k++ == surely || !varies || !random_below(&search->random, count)))
                fitter->parameters[i].value = draw_value(search, i);
        const double squares = solve_linear(fitter, search->hints->linear);
        if (squares < least) {
            least = squares;
            save(fitter, chosen);
        }
    }
    if (isinf(least))
        return;
    restore(fitter, chosen);
    Outcome outcome = fitter_converge(fitter, TRIAL_STEPS, trial_gain);
    if (!outcome.converged && outcome.squares < search->outcome.squares)
        outcome = fitter_converge(fitter, 5 * TRIAL_STEPS, trial_gain);
    offer(search, outcome);
}

static void try_batches(StartSearch *search, uint32_t effort) {
    const uint32_t count = (uint32_t)__builtin_popcountll(search->drawn),
                   least = effort * (2 * MIN(count * count, 64) + 2),
                   draws = count * (search->hints->has_waves ? WAVE_DRAWS : DRAWS);
    for (uint32_t batch = 0;
         count && batch < (search->agreeing < AGREEING_FITS ? MOST_PROLONGING : 1) * least; batch++)
        try_batch(search, batch % 4 == 2 ? 1 + draws / 16 : draws,
                  batch % 2 && isfinite(search->outcome.squares));
}

Outcome fitter_search(Fitter *fitter, const Hints *hints, ParameterSet started, uint32_t effort,
                      Random random, Outcome *from_start) {
    StartSearch search = {fitter, hints, random, started, .outcome = {INFINITY}};
    const size_t rows = fitter->sample.rows;
    for (uint32_t i = 0; i < fitter->count; i++)
        if (!fitter->parameters[i].held && !has_parameter(hints->linear, i) &&
            fitter->bounds[i].least < fitter->bounds[i].most)
            search.drawn |= (ParameterSet)1 << i;
    save(fitter, search.starts);
    save(fitter, search.best);
    double own[MOST_ESTIMATED] = {0};
    *from_start = (Outcome){INFINITY};
    if (!(search.drawn & ~started)) {
        if (hints->linear & ~started)
            solve_linear(fitter, hints->linear & ~started);
        *from_start = fitter_converge(fitter, FINAL_STEPS / 8 * effort, final_gain);
    }
    save(fitter, own);
    fitter_focus(fitter, fitter->first_row, MIN(rows, SAMPLED_ROWS));
    search.rounding = fitter_rounding(fitter);
    if (from_start->squares < INFINITY)
        offer(&search, fitter_converge(fitter, TRIAL_STEPS, trial_gain));
    try_batches(&search, effort);
    fitter_focus(fitter, fitter->first_row, rows);
    restore(fitter, search.best);
    const Outcome outcome = fitter_converge(fitter, FINAL_STEPS, final_gain);
    if (outcome.squares * (1 + same_fit) + fitter_rounding(fitter) < from_start->squares ||
        (!from_start->converged && outcome.squares <= from_start->squares))
        return outcome;
    restore(fitter, own);
    return *from_start;
}
