/* Bringing a term near to given values in one linear step, as a start for a fit. */
#include "search/formulas/matching.h"

#include "exec/scalar/math.h"

/* A match that moves an exponent further has found a coincidence. */
static const double most_exponent_shift = 12;

NodeId match_coefficient(Walk *walk, NodeId term, const double *wanted) {
    double values[WALK_ROWS], along = 0, own = 0, other = 0;
    fitter_values(walk->fitter, &walk->sample, term, values);
    for (size_t row = 0; row < walk->sample.rows; row++) {
        const double a = values[row] * walk->roots[row], b = wanted[row] * walk->roots[row];
        along += a * b;
        own += fabs(a);
        other += fabs(b);
    }
    return isnormal(other / own)
               ? expression_times(walk->expression, copysign(other / own, along), term)
               : 0;
}

uint32_t find_odd_features(const Walk *walk, NodeId term, const double *wanted) {
    const Sample few = sample_part(&walk->sample, 0, LEAST_WALK_ROWS, NULL), *sample = &few;
    uint64_t negative[MOST_WALK_FEATURES] = {0}, wrong = 0; /* a bit for each row */
    uint32_t with_signs = 0, best = NO_SET;
    double values[WALK_ROWS];
    if (walk->positive_count == walk->feature_count)
        return NO_SET;
    fitter_values(walk->fitter, sample, term, values);
    for (size_t row = 0; row < sample->rows; row++) {
        wrong |= (uint64_t)((values[row] < 0) != (wanted[row] < 0)) << row;
        for (uint32_t i = 0; i < walk->feature_count; i++)
            negative[i] |= (uint64_t)(sample->values[walk->features[i]][sample->first + row] < 0)
                           << row;
    }
    for (uint32_t i = 0; i < walk->feature_count; i++)
        with_signs |= (uint32_t)(negative[i] != 0) << i;
    int most = (int)sample->rows / 2;
    uint32_t set = 0;
    do {
        uint64_t left = wrong;
        for (uint32_t bits = set; bits; bits &= bits - 1)
            left ^= negative[__builtin_ctz(bits)];
        const int lead = abs(2 * __builtin_popcountll(left) - (int)sample->rows);
        best = lead > most ? set : best;
        most = MAX(most, lead);
    } while ((set = (set - with_signs) & with_signs));
    return best;
}

/* A term's exponential, or at times another function or a bracket of it, or 0. */
static NodeId draw_loose_factor(const Walk *walk, NodeId term) {
    Parts product;
    NodeId drawn = 0;
    uint32_t seen = 0;
    expression_factors(walk->expression, term, &product);
    for (const Part *factor = product.parts; factor < product.parts + product.count; factor++) {
        const unsigned op = walk->expression->nodes[factor->node].op;
        if (op == LINEAL_EXP)
            return factor->node;
        if (op != NODE_FEATURE && is_whole(factor->number) && !random_below(walk->random, ++seen))
            drawn = factor->node;
    }
    return chance(walk->random, 50) ? drawn : 0;
}

/* By least squares on logarithms, in which rows near 0 count for little. A feature that has
 * both signs gets a whole exponent. One other factor may get its power with them, as they can stand
 * in for it so well that a fit would creep. */
NodeId match_term(Walk *walk, NodeId term, const double *wanted) {
    Expression *expression = walk->expression;
    _Alignas(64) double logs[WALK_ROWS], roots[WALK_ROWS];
    Sample sample = walk->sample;
    double exponents[MOST_WALK_FEATURES + 2];
    const double typical = sample_typical(&sample, wanted);
    for (size_t row = 0; row < sample.rows; row++)
        roots[row] = MIN(fabs(wanted[row]) * sample.roots[row] / typical, 1);
    sample.targets = wanted;
    const NodeId ratio = expression_apply(
        expression, LINEAL_DIV, expression_leaf(expression, NODE_FEATURE, FEATURE_TARGET), term);
    fitter_values(walk->fitter, &sample, expression_apply(expression, LINEAL_LOG, ratio, 0), logs);
    sample.targets = logs;
    sample.roots = roots;
    NodeId terms[MOST_WALK_FEATURES + 1];
    for (uint32_t i = 0; i < walk->feature_count; i++)
        terms[i] = expression_leaf(expression, NODE_FEATURE, FEATURE_LOG + walk->features[i]);
    const NodeId loose = draw_loose_factor(walk, term);
    const bool is_rate = expression->nodes[loose].op == LINEAL_EXP;
    const uint32_t last = walk->feature_count;
    terms[last] = is_rate ? *expression->nodes[loose].operands
                          : expression_apply(expression, LINEAL_LOG, loose, 0);
    linear_fit(walk->fitter, &sample, (LinearModel){terms, last + (loose != 0)}, exponents);
    NodeId logarithm = is_rate ? expression_times(expression, exponents[last], terms[last]) : 0;
    if (loose && !is_rate && fabs(exponents[last]) < most_exponent_shift)
        term = multiply(walk, term, expression_power(expression, loose, rint(exponents[last])));
    const uint32_t odd = find_odd_features(walk, term, wanted);
    for (uint32_t i = 0, k = 0; i < walk->feature_count; i++) {
        const double exponent =
            is_rate || fabs(exponents[i]) < most_exponent_shift ? exponents[i] : 0;
        const bool positive = k < walk->positive_count && walk->positives[k] == walk->features[i];
        k += positive;
        if (positive)
            logarithm = expression_apply(expression, LINEAL_ADD, logarithm,
                                         expression_times(expression, exponent, terms[i]));
        else
            term = multiply(
                walk, term,
                expression_power(
                    expression, expression_leaf(expression, NODE_FEATURE, walk->features[i]),
                    odd != NO_SET ? 2 * rint((exponent - (odd >> i & 1)) / 2) + (odd >> i & 1)
                                  : rint(exponent)));
    }
    const NodeId powers = expression_apply(expression, LINEAL_EXP, logarithm, 0),
                 matched = match_coefficient(walk, multiply(walk, term, powers), wanted);
    return matched ? expression_simplify(expression, fitter_settle(walk->fitter, matched)) : 0;
}
