/* Snapping fitted numbers to simple values. The curvature of the loss says what each move would
 * cost once the other numbers have made up for it, as in the Optimal Brain Surgeon of Hassibi and
 * Stork. The cheapest moves are made together, and a fit then checks them. */
#include "fit/fitter.h"

#include "base/number.h"
#include <string.h>

/* Simpler values are tried first. Exponents go before coefficients, which depend on them. */
typedef enum {
    NO_TERM,
    NO_FACTOR,
    WHOLE_EXPONENT,
    NO_PHASE,
    HALF_EXPONENT,
    UNIT_COEFFICIENT,
    SIMPLE_FRACTION,
    TIER_COUNT
} Tier;

enum { MOST_FAILURES = 4, CHECKING_ITERATIONS = 8 };

/* The system's unknowns are the parameters that were free when it was inverted. */
typedef struct {
    Fitter *fitter;
    Snapping snapping;
    Tier tier;
    bool inverted;
    double allowance; /* the rise in the sum of squares that one move may cost */
    uint32_t unknowns[MOST_PARAMETERS];
    bool refused[MOST_PARAMETERS]; /* by parameter, in this tier */
} Snapper;

/* NaN if the tier has none for this number. `reach` is how far the allowance lets it move. */
static double target_for(Tier tier, const Parameter *parameter, double reach) {
    const double value = parameter->value;
    Fraction fraction;
    if (tier == SIMPLE_FRACTION)
        return number_near_fraction(value, reach / fabs(value), &fraction) &&
                       !(parameter->is_exponent && fraction.pi_power)
                   ? fraction_value(fraction)
                   : NAN;
    if (tier == NO_PHASE || parameter->is_phase)
        return tier == NO_PHASE && parameter->is_phase ? rint(value / M_PI_2) * M_PI_2 : NAN;
    if (parameter->is_exponent == (tier == NO_TERM || tier == UNIT_COEFFICIENT))
        return NAN;
    return tier == WHOLE_EXPONENT     ? rint(value)
           : tier == HALF_EXPONENT    ? rint(2 * value) / 2
           : tier == UNIT_COEFFICIENT ? copysign(1, value)
                                      : 0;
}

static void invert(Snapper *snapper) {
    Fitter *fitter = snapper->fitter;
    double added[MOST_PARAMETERS];
    uint32_t count = 0;
    fitter_linearise(fitter);
    for (Parameter *at = fitter->parameters; at < fitter->parameters + fitter->count; at++)
        if (!at->held) {
            added[count] = 1e-14 * normal_row(&fitter->system, count)[count];
            snapper->unknowns[count++] = at - fitter->parameters;
        }
    least_squares_factor(&fitter->system, added, 0);
    least_squares_invert(&fitter->system, fitter->inverse);
    fitter->work += 4.0 * count * count * count;
}

/* Returns the unknown, or -1 if no move is cheap enough. */
static int cheapest_move(const Snapper *snapper, double *target) {
    const Fitter *fitter = snapper->fitter;
    const uint32_t count = fitter->system.count;
    int cheapest = -1;
    double least = snapper->allowance;
    for (uint32_t i = 0; i < count; i++) {
        const Parameter *parameter = &fitter->parameters[snapper->unknowns[i]];
        const double spread = fitter->inverse[(size_t)i * count + i];
        if (snapper->refused[snapper->unknowns[i]] || parameter->held || !(spread > 0))
            continue;
        const double own = target_for(snapper->tier, parameter, sqrt(snapper->allowance * spread));
        const double cost = (own - parameter->value) * (own - parameter->value) / spread;
        if (cost < least) {
            least = cost;
            cheapest = (int)i;
            *target = own;
        }
    }
    return cheapest;
}

static void hold(const Snapper *snapper, size_t held, double target) {
    const size_t count = snapper->fitter->system.count;
    Parameter *parameters = snapper->fitter->parameters;
    const double move = target - parameters[snapper->unknowns[held]].value;
    double row[MOST_PARAMETERS], *inverse = snapper->fitter->inverse;
    memcpy(row, inverse + held * count, count * sizeof *row);
    for (size_t i = 0; i < count; i++) {
        const double share = parameters[snapper->unknowns[i]].held ? 0 : row[i] / row[held];
        parameters[snapper->unknowns[i]].value += share * move;
        for (size_t j = 0; j < count; j++)
            inverse[i * count + j] -= share * row[j];
    }
    parameters[snapper->unknowns[held]].value = target;
    parameters[snapper->unknowns[held]].held = true;
}

static double snap_tier(Snapper *snapper, double loss) {
    Fitter *fitter = snapper->fitter;
    Snapping snapping = snapper->snapping;
    if (snapper->tier != HALF_EXPONENT && snapper->tier != SIMPLE_FRACTION &&
        snapper->tier != NO_PHASE)
        snapping.tolerance = fmax(snapping.tolerance, snapping.for_savings);
    Parameter before[MOST_PARAMETERS];
    memset(snapper->refused, 0, fitter->count * sizeof *snapper->refused);
    for (uint32_t most = MOST_PARAMETERS, failures = 0;
         failures < MOST_FAILURES && !fitter_is_spent(fitter);) {
        if (!snapper->inverted)
            invert(snapper);
        memcpy(before, fitter->parameters, fitter->count * sizeof *before);
        const double allowed = snapping.tolerance * loss + snapping.floor;
        snapper->allowance = allowed * fitter->sample.total;
        uint32_t moves = 0;
        double target = 0;
        int last = 0;
        for (int next; moves < most && (next = cheapest_move(snapper, &target)) >= 0; moves++)
            hold(snapper, last = next, target);
        if ((snapper->inverted = !moves))
            break;
        const double bar = loss + moves * allowed;
        const double after = fitter_fit(
            fitter, (Stopping){CHECKING_ITERATIONS, snapping.tolerance / 4, snapping.floor, bar});
        if (after <= bar) {
            loss = after;
            continue;
        }
        memcpy(fitter->parameters, before, fitter->count * sizeof *before);
        snapper->refused[snapper->unknowns[last]] = moves == 1;
        most = howmany(moves, 3);
        failures++;
    }
    return loss;
}

double fitter_snap(Fitter *fitter, double loss, Snapping snapping) {
    Snapper snapper = {fitter, snapping};
    for (; loss < INFINITY && snapper.tier < (snapping.only_terms ? NO_FACTOR
                                              : snapping.all      ? TIER_COUNT
                                                                  : UNIT_COEFFICIENT);
         snapper.tier++)
        loss = snap_tier(&snapper, loss);
    return loss;
}
