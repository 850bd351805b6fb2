/* Random pieces for a formula. */
#include "search/formulas/pieces.h"

#include "exec/scalar/math.h"

double draw_between(Random *random, double least, double most) {
    return least * precise_pow(most / least, random_unit(random));
}

bool draw_place(const Walk *walk, NodeId formula, PlaceKind kind, Place *place) {
    const uint32_t count = expression_place(walk->expression, formula, kind, UINT32_MAX, place);
    return expression_place(walk->expression, formula, kind, random_below(walk->random, count),
                            place);
}

typedef struct {
    double spread, size, peak;
} Summary;

static Summary summarise(const Walk *walk, NodeId id) {
    double values[WALK_ROWS], sum = 0, squares = 0, peak = 0;
    Sample few = walk->sample;
    few.rows = MIN(few.rows, LEAST_WALK_ROWS / 2);
    fitter_values(walk->fitter, &few, id, values);
    for (size_t row = 0; row < few.rows; row++) {
        sum += values[row];
        squares += values[row] * values[row];
        peak = MAX(peak, fabs(values[row]));
    }
    const double mean = sum / (double)few.rows, square = squares / (double)few.rows;
    return (Summary){sqrt(fabs(square - mean * mean)), isnormal(square) ? sqrt(square) : NAN, peak};
}

double typical_size(const Walk *walk, NodeId id) {
    return summarise(walk, id).size;
}

NodeId draw_feature(const Walk *walk) {
    return expression_leaf(walk->expression, NODE_FEATURE,
                           walk->features[random_below(walk->random, walk->feature_count)]);
}

static NodeId times_product(const Walk *walk, NodeId id) {
    static const double exponents[] = {1, 1, 1, 1, -1, -1, 2, -2};
    do {
        const double exponent = exponents[random_below(walk->random, COUNT_OF(exponents))];
        id = expression_apply(
            walk->expression, exponent > 0 ? LINEAL_MUL : LINEAL_DIV, id,
            expression_power(walk->expression, draw_feature(walk), fabs(exponent)));
    } while (chance(walk->random, FURTHER_FEATURE_ODDS));
    return id;
}

/* A power of one feature over the others that cancel its unit; 0 if they cannot. By Buckingham's
 * theorem, such products are all that a law's functions take. */
static NodeId draw_pure_product(const Walk *walk) {
    static const double exponents[] = {1, 1, 1, -1, -1, 2, -2, 0.5};
    uint32_t features[MOST_WALK_FEATURES] = {0};
    for (uint32_t i = 0; i < walk->feature_count; i++) {
        const uint32_t place = random_below(walk->random, i + 1);
        features[i] = features[place];
        features[place] = walk->features[i];
    }
    const NodeId others = product_of_units(walk->problem, walk->fitter, features + 1,
                                           walk->feature_count - 1, *features);
    const NodeId pure =
        expression_apply(walk->expression, LINEAL_DIV,
                         expression_leaf(walk->expression, NODE_FEATURE, *features), others);
    return others ? expression_power(walk->expression, pure,
                                     exponents[random_below(walk->random, COUNT_OF(exponents))])
                  : 0;
}

static NodeId maybe_pure_product(const Walk *walk) {
    return walk->problem->units.columns && chance(walk->random, PURE_PRODUCT_ODDS)
               ? draw_pure_product(walk)
               : 0;
}

static NodeId draw_product(const Walk *walk) {
    const NodeId pure = maybe_pure_product(walk);
    return pure ? pure : times_product(walk, expression_constant(walk->expression, 1));
}

NodeId draw_value(const Walk *walk, NodeId feature) {
    const double *column = walk->sample.values[walk->expression->nodes[feature].index];
    return expression_constant(
        walk->expression,
        column[walk->sample.first + random_below(walk->random, walk->sample.rows)]);
}

/* Of two features, or of a feature and one of its values. */
static NodeId draw_difference(const Walk *walk) {
    const NodeId first = draw_feature(walk), second = draw_feature(walk);
    return expression_apply(walk->expression, LINEAL_SUB, first,
                            second == first ? draw_value(walk, first) : second);
}

/* What occurs once in a law often occurs again. */
static NodeId draw_repeat(const Walk *walk, NodeId formula) {
    Place place;
    const PlaceKind kind = chance(walk->random, 50) ? PLACE_SUM : PLACE_TERM;
    return draw_place(walk, formula, kind, &place) && !is_constant(walk->expression, place.node)
               ? place.node
               : draw_product(walk);
}

/* Waves and exponentials come up twice as often as the other functions. */
unsigned draw_function(const Walk *walk) {
    uint8_t functions[2 * BUILT_IN_OPERATORS] = {LINEAL_COPY};
    uint32_t count = 0;
    for (uint32_t left = walk->allowed; left; left &= left - 1) {
        const unsigned op = __builtin_ctz(left);
        if (operator_has(op, OPERATOR_FUNCTION) && operator_table[op].operands == 1)
            for (int times = 1 + (op == LINEAL_EXP || operator_table[op].period > 0); times--;)
                functions[count++] = op;
    }
    return functions[random_below(walk->random, count)];
}

NodeId draw_argument(const Walk *walk, NodeId formula) {
    const NodeId pure = maybe_pure_product(walk);
    if (pure)
        return pure;
    const uint32_t draw = random_below(walk->random, 5);
    const NodeId argument =
        draw == 0   ? draw_feature(walk)
        : draw == 1 ? draw_product(walk)
        : draw == 2 ? draw_repeat(walk, formula)
                    : expression_power(walk->expression, draw_difference(walk), draw - 2);
    return chance(walk->random, LONGER_ARGUMENT_ODDS) ? times_product(walk, argument) : argument;
}

/* An angle is often in radians as it is. Otherwise only a near guess of its frequency will do. */
static NodeId scaled_angle(const Walk *walk, NodeId angle, Summary summary) {
    static const double plain[] = {1, 1, 1, 1, 0.5, 0.5, 2};
    Expression *expression = walk->expression;
    const double scale = plain[random_below(walk->random, COUNT_OF(plain))];
    if (summary.spread < most_angle_spread && summary.spread > least_angle_spread &&
        chance(walk->random, PLAIN_ANGLE_ODDS))
        return expression_times(expression, scale, angle);
    angle = expression_times(
        expression,
        draw_between(walk->random, least_angle_spread, most_angle_spread) / summary.spread, angle);
    return expression_apply(expression, LINEAL_ADD, angle,
                            expression_constant(expression, M_PI * random_unit(walk->random)));
}

NodeId scaled_call(const Walk *walk, unsigned op, NodeId argument) {
    Expression *expression = walk->expression;
    const Summary summary = summarise(walk, argument);
    if (!(summary.spread > 1e-6 * summary.size))
        return argument;
    if (operator_table[op].period > 0)
        argument = scaled_angle(walk, argument, summary);
    else if (op == LINEAL_EXP)
        argument = expression_times(
            expression, either_sign(walk, draw_between(walk->random, 0.1, 4)) / summary.spread,
            argument);
    else if (op == LINEAL_LOG && chance(walk->random, 50))
        argument = expression_apply(
            expression, LINEAL_ADD, argument,
            expression_constant(expression, draw_between(walk->random, 0.3, 3) * summary.size));
    else if (op != LINEAL_LOG)
        argument = expression_times(expression,
                                    operator_has(op, OPERATOR_BENDS)
                                        ? draw_between(walk->random, 0.5, 3) / summary.size
                                        : draw_between(walk->random, 0.5, 1) / summary.peak,
                                    argument);
    return expression_apply(expression, op, argument, 0);
}

/* By a periodogram, in steps of a quarter turn over the angle's range. Each row's phasor is turned
 * on from one frequency to the next. */
NodeId strongest_wave(const Walk *walk, NodeId angle, NodeId envelope) {
    Expression *expression = walk->expression;
    const size_t rows = walk->sample.rows;
    double angles[WALK_ROWS], turn[2][WALK_ROWS], phasor[2][WALK_ROWS],
        least = INFINITY, most = -INFINITY, squares = 0;
    fitter_values(walk->fitter, &walk->sample, angle, angles);
    fitter_values(walk->fitter, &walk->sample, envelope, phasor[0]);
    for (size_t row = 0; row < rows; row++) {
        least = fmin(least, angles[row]);
        most = fmax(most, angles[row]);
        const double weighed = walk->roots[row] * phasor[0][row];
        squares += weighed * weighed;
        phasor[0][row] = weighed * walk->roots[row] * walk->residuals[row];
        phasor[1][row] = 0;
    }
    const double step = M_PI_2 / (most - least);
    if (!isnormal(step) || !isnormal(squares) || !(walk->allowed >> LINEAL_COS & 1))
        return 0;
    angle = expression_times(expression, step, angle);
    fitter_values(walk->fitter, &walk->sample, expression_apply(expression, LINEAL_COS, angle, 0),
                  turn[0]);
    fitter_values(walk->fitter, &walk->sample, expression_apply(expression, LINEAL_SIN, angle, 0),
                  turn[1]);
    double best[2] = {0}, steps = 0;
    for (size_t frequency = 1; frequency <= 2 * (size_t)LEAST_WALK_ROWS; frequency++) {
        double sum[2] = {0};
        for (size_t row = 0; row < rows; row++) {
            const double real = phasor[0][row] * turn[0][row] - phasor[1][row] * turn[1][row];
            sum[1] += phasor[1][row] =
                phasor[0][row] * turn[1][row] + phasor[1][row] * turn[0][row];
            sum[0] += phasor[0][row] = real;
        }
        if (sum[0] * sum[0] + sum[1] * sum[1] > best[0] * best[0] + best[1] * best[1]) {
            memcpy(best, sum, sizeof best);
            steps = (double)frequency;
        }
    }
    walk->fitter->work += 32.0 * LEAST_WALK_ROWS * (double)rows;
    const double phase = double_operate(LINEAL_ATAN, best[1] / best[0], 0),
                 amplitude =
                     copysign(2 * sqrt(best[0] * best[0] + best[1] * best[1]) / squares, best[0]);
    angle = expression_apply(expression, LINEAL_SUB, expression_times(expression, steps, angle),
                             expression_constant(expression, phase));
    return isnormal(amplitude)
               ? expression_apply(expression, LINEAL_MUL,
                                  expression_times(expression, amplitude, envelope),
                                  expression_apply(expression, LINEAL_COS, angle, 0))
               : 0;
}

NodeId draw_piece(const Walk *walk, NodeId formula) {
    if (chance(walk->random, 50))
        return draw_product(walk);
    const NodeId argument = draw_argument(walk, formula);
    return chance(walk->random, BARE_ARGUMENT_ODDS)
               ? argument
               : scaled_call(walk, draw_function(walk), argument);
}
