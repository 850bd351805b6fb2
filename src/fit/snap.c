/* Snapping fitted numbers to simple values. The curvature of the loss says what each move would
 * cost once the other numbers have made up for it, as in the Optimal Brain Surgeon of Hassibi and
 * Stork. The cheapest moves are made together, and a fit then checks them. */
#include "fit/solver_state.h"

#include "base/number.h"
#include <string.h>

/* Simpler values are tried first. Exponents go before coefficients, which depend on them. */
typedef enum {
    NO_TERM,
    NO_FACTOR,
    WHOLE_EXPONENT,
    HALF_EXPONENT,
    UNIT_COEFFICIENT,
    SIMPLE_FRACTION,
    TIER_COUNT
} Tier;

enum { MOST_FAILURES = 4, CHECKING_ITERATIONS = 8 };

typedef struct {
    Solver *solver;
    Expression *expression;
    Snapping snapping;
    Tier tier;
    double allowance;                /* the rise in the loss that one move may cost */
    bool refused[MOST_SOLVED_ITEMS]; /* by item, in this tier */
    double steps[MOST_UNKNOWNS];     /* so far */
    double targets[MOST_UNKNOWNS];   /* NaN unless it has been moved */
    Matrix inverse;                  /* of the curvature, with moved unknowns held */
} Snapper;

/* NaN if the tier has none for this number. `reach` is how far the allowance lets it move. */
static double target_for(const Snapper *snapper, const Item *item, double value, double reach) {
    const bool is_term = item->op == ITEM_TERM;
    Fraction fraction;
    switch (snapper->tier) {
    case NO_TERM:
        return is_term ? 0 : NAN;
    case NO_FACTOR:
        return is_term ? NAN : 0;
    case WHOLE_EXPONENT:
        return is_term ? NAN : rint(value);
    case HALF_EXPONENT:
        return is_term ? NAN : rint(2 * value) / 2;
    case UNIT_COEFFICIENT:
        return is_term ? copysign(1, value) : NAN;
    default:
        return number_near_fraction(value, reach / fabs(value), &fraction) &&
                       (is_term || !fraction.pi_power)
                   ? fraction_value(fraction)
                   : NAN;
    }
}

static void invert(Snapper *snapper) {
    Solver *solver = snapper->solver;
    solver_linearise(solver);
    solver_factor(solver, 1e-13, 0);
    for (uint32_t i = 0; i < solver->count; i++) {
        memset(snapper->inverse[i], 0, solver->count * sizeof **snapper->inverse);
        snapper->inverse[i][i] = 1;
        solver_substitute(solver, snapper->inverse[i]);
    }
    solver->work += 4.0 * solver->count * solver->count * solver->count;
}

/* Returns the unknown, or -1 if no move is cheap enough. */
static int cheapest_move(const Snapper *snapper, double *target) {
    int cheapest = -1;
    double least = snapper->allowance;
    for (uint32_t i = 0; i < snapper->solver->count; i++) {
        const ItemId id = snapper->solver->unknowns[i].item;
        const Item *item = &snapper->expression->items[id];
        const double spread = snapper->inverse[i][i], value = item->number + snapper->steps[i];
        if (snapper->refused[id] || !isnan(snapper->targets[i]) || !(spread > 0))
            continue;
        const double own = target_for(snapper, item, value, sqrt(snapper->allowance * spread));
        const double cost = (own - value) * (own - value) / spread;
        if (cost < least) {
            least = cost;
            cheapest = (int)i;
            *target = own;
        }
    }
    return cheapest;
}

static void hold(Snapper *snapper, uint32_t held, double target) {
    const Solver *solver = snapper->solver;
    const double value =
        snapper->expression->items[solver->unknowns[held].item].number + snapper->steps[held];
    double row[MOST_UNKNOWNS];
    memcpy(row, snapper->inverse[held], solver->count * sizeof *row);
    for (uint32_t i = 0; i < solver->count; i++) {
        const double share = row[i] / row[held];
        snapper->steps[i] += share * (target - value);
        for (uint32_t j = 0; j < solver->count; j++)
            snapper->inverse[i][j] -= share * row[j];
    }
    snapper->targets[held] = target;
}

/* Makes up to `most` moves, and returns how many. `first` gets the item of the first. */
static uint32_t make_moves(Snapper *snapper, uint32_t most, ItemId *first) {
    const Solver *solver = snapper->solver;
    for (uint32_t i = 0; i < solver->count; i++) {
        snapper->steps[i] = 0;
        snapper->targets[i] = NAN;
    }
    uint32_t moves = 0;
    double target = 0;
    for (int next; moves < most && (next = cheapest_move(snapper, &target)) >= 0; moves++) {
        *first = moves ? *first : solver->unknowns[next].item;
        hold(snapper, next, target);
    }
    solver_move(solver, snapper->expression, snapper->steps);
    for (uint32_t i = 0; i < solver->count; i++)
        if (!isnan(snapper->targets[i])) {
            Item *item = &snapper->expression->items[solver->unknowns[i].item];
            item->number = snapper->targets[i];
            item->free = false;
        }
    return moves;
}

static void drop_zeros(Expression *expression, ItemId parent) {
    EACH_CHILD (child, expression, parent)
        if (expression->items[child].number == 0 && !expression->items[child].free)
            expression_unlink(expression, parent, child);
        else
            drop_zeros(expression, child);
}

/* `inverted` says that the curvature is at hand from the tier before, which moved nothing. */
static double snap_tier(Snapper *snapper, const Sample *sample, double loss, bool *inverted) {
    Expression *expression = snapper->expression;
    const Snapping snapping = snapper->snapping;
    Item before[MOST_SOLVED_ITEMS];
    memset(snapper->refused, 0, sizeof snapper->refused);
    for (uint32_t most = MOST_UNKNOWNS, failures = 0; failures < MOST_FAILURES;) {
        if (!*inverted && !solver_bind(snapper->solver, sample, expression, expression->root,
                                       snapper->tier < UNIT_COEFFICIENT))
            break;
        if (!*inverted)
            invert(snapper);
        memcpy(before, expression->items, expression->count * sizeof *before);
        snapper->allowance = snapping.tolerance * loss + snapping.floor;
        ItemId first = 0;
        const uint32_t moves = make_moves(snapper, most, &first);
        if ((*inverted = !moves))
            break;
        drop_zeros(expression, expression->root);
        const double bar = loss + moves * snapper->allowance;
        const double after = solver_fit(
            snapper->solver, sample, expression,
            (Stopping){CHECKING_ITERATIONS, snapping.tolerance / 4, snapping.floor, bar});
        if (after <= bar) {
            loss = after;
            continue;
        }
        memcpy(expression->items, before, expression->count * sizeof *before);
        snapper->refused[first] = moves == 1;
        most = howmany(moves, 3);
        failures++;
    }
    return loss;
}

double solver_snap(Solver *solver, const Sample *sample, Expression *expression, double loss,
                   Snapping snapping) {
    Snapper snapper;
    snapper.solver = solver;
    snapper.expression = expression;
    snapper.snapping = snapping;
    bool inverted = false;
    for (Tier tier = 0;
         loss < INFINITY && tier < (snapping.fractions ? TIER_COUNT : SIMPLE_FRACTION); tier++) {
        snapper.tier = tier;
        inverted = inverted && tier != UNIT_COEFFICIENT;
        loss = snap_tier(&snapper, sample, loss, &inverted);
    }
    return loss;
}
