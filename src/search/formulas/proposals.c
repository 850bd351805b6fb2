/* Changes to a formula. A new term or factor starts small, or is made up for by the rest of its
 * term, so that the fit sets out from about the parent's values. */
#include "search/formulas/proposals.h"

#include "exec/scalar/math.h"
#include "search/formulas/matching.h"

static double draw_exponent(const Walk *walk) {
    static const double exponents[] = {-1, -1, -1, -0.5, 0.5, 1, 2, -2};
    return exponents[random_below(walk->random, COUNT_OF(exponents))];
}

typedef NodeId Matching(Walk *walk, NodeId term, const double *wanted);

/* Puts a changed term in its place, brought near to the values of the old one. A term of the root
 * can aim at all that the others leave of the target. New exponents may spoil a term that is right
 * as it is, so half get only a coefficient. */
static NodeId replace_term(Walk *walk, const Place *place, NodeId term, Matching *match) {
    _Alignas(64) double wanted[WALK_ROWS];
    fitter_values(walk->fitter, &walk->sample, place->node, wanted);
    for (size_t row = 0; place->sign != 0 && row < walk->sample.rows; row++)
        wanted[row] += place->sign * walk->residuals[row];
    term = (chance(walk->random, 50) ? match : match_coefficient)(walk, term, wanted);
    return term ? place_fill(walk->expression, place, term) : 0;
}

static NodeId scaled_to(const Walk *walk, NodeId piece, double size) {
    const double factor = size / typical_size(walk, piece);
    return isnormal(factor) ? expression_times(walk->expression, factor, piece) : 0;
}

static NodeId add_term(Walk *walk, NodeId formula) {
    Expression *expression = walk->expression;
    Place place;
    Parts sum;
    draw_place(walk, formula, PLACE_SUM, &place);
    expression_terms(expression, place.node, &sum);
    /* A piece times one of the terms, or a constant if the sum has none, or a piece alone. */
    const uint32_t draw = random_below(walk->random, 2 * sum.count + 2);
    NodeId piece = draw == sum.count && sum.constant == 0 ? expression_constant(expression, 1)
                                                          : draw_piece(walk, formula);
    piece = draw < sum.count ? multiply(walk, piece, sum.parts[draw].node) : piece;
    piece =
        scaled_to(walk, piece, either_sign(walk, new_term_share * typical_size(walk, place.node)));
    return piece ? place_fill(expression, &place,
                              expression_apply(expression, LINEAL_ADD, place.node, piece))
                 : 0;
}

/* A product of powers that follows what the formula leaves. */
static NodeId add_matched_term(Walk *walk, NodeId formula) {
    Place place;
    const NodeId term =
        match_term(walk,
                   chance(walk->random, 50) && draw_place(walk, formula, PLACE_TERM, &place)
                       ? place.node
                       : draw_piece(walk, formula),
                   walk->residuals);
    return term ? expression_apply(walk->expression, LINEAL_ADD, formula,
                                   expression_times(walk->expression, new_term_share, term))
                : 0;
}

/* The strongest wave in what the formula leaves, alone or times a feature or a term. */
static NodeId add_wave(Walk *walk, NodeId formula) {
    Place place = {expression_constant(walk->expression, 1)};
    if (chance(walk->random, 50))
        draw_place(walk, formula, PLACE_TERM, &place);
    const NodeId wave = strongest_wave(
        walk, chance(walk->random, 50) ? draw_feature(walk) : draw_argument(walk, formula),
        place.node);
    return wave ? expression_apply(walk->expression, LINEAL_ADD, formula, wave) : 0;
}

/* A sum gets constants of its own on each side of one of a feature's values. */
static NodeId add_condition(Walk *walk, NodeId formula) {
    Expression *expression = walk->expression;
    Place place;
    draw_place(walk, formula, chance(walk->random, 50) ? PLACE_SUM : PLACE_TERM, &place);
    const NodeId feature = draw_feature(walk),
                 shifted = expression_apply(
                     expression, LINEAL_ADD, place.node,
                     expression_constant(expression,
                                         new_term_share * typical_size(walk, place.node)));
    const Node condition = {
        LINEAL_IF_LESS,
        .operands = {feature, draw_value(walk, feature), place.node,
                     chance(walk->random, 50)
                         ? shifted
                         : expression_times(expression, 1 + new_term_share, place.node)}};
    return walk->allowed >> LINEAL_IF_LESS & 1
               ? place_fill(expression, &place, expression_make(expression, condition))
               : 0;
}

/* One term, or several of a sum. */
static Place place_to_multiply(const Walk *walk, NodeId formula) {
    Place place;
    if (!chance(walk->random, GATHERED_ODDS) || !draw_place(walk, formula, PLACE_RUN, &place))
        draw_place(walk, formula, PLACE_TERM, &place);
    return place;
}

static NodeId one_plus(const Walk *walk, NodeId piece, double exponent) {
    Expression *expression = walk->expression;
    return expression_power(
        expression,
        expression_apply(expression, LINEAL_ADD, piece, expression_constant(expression, 1)),
        exponent);
}

static NodeId add_bracket(Walk *walk, NodeId formula) {
    const double size = chance(walk->random, 50) ? either_sign(walk, 5 * new_term_share)
                                                 : draw_between(walk->random, 0.3, 5);
    const NodeId piece = scaled_to(walk, draw_piece(walk, formula), size);
    const Place place = place_to_multiply(walk, formula);
    const NodeId bracket = one_plus(walk, piece, draw_exponent(walk));
    return piece ? replace_term(walk, &place, multiply(walk, place.node, bracket), match_term) : 0;
}

static NodeId call_on(const Walk *walk, NodeId argument, bool scaled) {
    const unsigned op = draw_function(walk);
    return scaled ? expression_apply(walk->expression, op, argument, 0)
                  : scaled_call(walk, op, argument);
}

static NodeId add_function(Walk *walk, NodeId formula) {
    const Place place = place_to_multiply(walk, formula);
    const NodeId argument = draw_argument(walk, formula);
    const NodeId factor = call_on(walk, argument, false);
    return replace_term(walk, &place, multiply(walk, place.node, factor), match_term);
}

/* Takes a factor out of one of the terms, and gives the rest of that term. It is a bracket or a
 * function, or with `features` also one of those that the fit cannot raise to a power. */
static Part take_factor(const Walk *walk, NodeId formula, bool features, Place *place,
                        NodeId *rest) {
    Expression *expression = walk->expression;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        Parts product;
        draw_place(walk, formula, PLACE_TERM, place);
        expression_factors(expression, place->node, &product);
        for (uint32_t i = 0, first = random_below(walk->random, product.count); i < product.count;
             i++) {
            const Part factor = product.parts[(first + i) % product.count];
            if (expression->nodes[factor.node].op == NODE_FEATURE &&
                (!features || expression_keeps_sign(expression, factor.node)))
                continue;
            parts_remove(&product, (first + i) % product.count);
            *rest = parts_write_product(expression, &product);
            return factor;
        }
    }
    return (Part){0};
}

/* A wrong function of the right argument fits well enough to reveal that argument. A bracket
 * reveals the ratio of its terms. */
static NodeId change_function(Walk *walk, NodeId formula) {
    Expression *expression = walk->expression;
    Place place;
    NodeId rest = 0, argument = take_factor(walk, formula, false, &place, &rest).node;
    if (!argument)
        return 0;
    const Node node = expression->nodes[argument];
    if (!operator_has(node.op, OPERATOR_ADDITIVE)) {
        argument = *node.operands;
    } else if (chance(walk->random, 80)) {
        argument = expression_apply(expression, LINEAL_DIV, node.operands[0], node.operands[1]);
        argument = expression_power(expression, argument,
                                    either_sign(walk, chance(walk->random, 70) ? 1 : 0.5));
    }
    const bool scaled = chance(walk->random, 30);
    const NodeId factor = chance(walk->random, 10)   ? argument
                          : chance(walk->random, 25) ? one_plus(walk, argument, draw_exponent(walk))
                                                     : call_on(walk, argument, scaled);
    return replace_term(walk, &place, multiply(walk, rest, factor), match_term);
}

/* Puts a sum under a function that is nearly a straight line there, or under a power. */
static NodeId wrap_sum(Walk *walk, NodeId formula) {
    Place place;
    draw_place(walk, formula, PLACE_SUM, &place);
    const unsigned op = draw_function(walk);
    const NodeId wrapped = chance(walk->random, 30)
                               ? expression_power(walk->expression, place.node, draw_exponent(walk))
                           : chance(walk->random, 50)
                               ? expression_apply(walk->expression, op, place.node, 0)
                               : scaled_call(walk, op, place.node);
    return replace_term(walk, &place, wrapped, match_coefficient);
}

/* Likewise for a few of a factor's powers, so that x^3 may become x*sin(x^2). */
static NodeId wrap_factor(Walk *walk, NodeId formula) {
    Expression *expression = walk->expression;
    Place place;
    Parts product;
    draw_place(walk, formula, PLACE_TERM, &place);
    expression_factors(expression, place.node, &product);
    if (!product.count)
        return 0;
    const Part factor = product.parts[random_below(walk->random, product.count)];
    const uint32_t powers = (uint32_t)fmin(fmax(rint(fabs(factor.number)), 1), 4);
    const NodeId argument =
        expression_power(expression, factor.node, 1 + random_below(walk->random, powers));
    const NodeId call = call_on(walk, argument, chance(walk->random, 70));
    const NodeId ratio =
        expression_power(expression, expression_apply(expression, LINEAL_DIV, call, argument),
                         copysign(1, factor.number));
    return replace_term(walk, &place,
                        expression_simplify(expression, multiply(walk, place.node, ratio)),
                        match_term);
}

static NodeId change_exponent(Walk *walk, NodeId formula) {
    Place place;
    NodeId rest = 0;
    const Part factor = take_factor(walk, formula, true, &place, &rest);
    const double exponent =
        walk->expression->nodes[factor.node].op == NODE_FEATURE || chance(walk->random, 30)
            ? factor.number + either_sign(walk, 1)
        : chance(walk->random, 50) ? draw_exponent(walk)
                                   : factor.number * 1.01;
    const NodeId power = expression_power(walk->expression, factor.node, exponent);
    return factor.node ? replace_term(walk, &place, multiply(walk, rest, power), match_term) : 0;
}

/* Exponents and coefficients can make up for each other so well that a fit creeps. */
static NodeId round_exponents(Walk *walk, NodeId formula) {
    Expression *expression = walk->expression;
    const double steps = chance(walk->random, 50) ? 2 : 1;
    const bool all = chance(walk->random, 50);
    NodeId result = formula;
    Place place;
    for (uint32_t index = expression_place(expression, formula, PLACE_TERM, 0, &place);
         result && index--;) {
        Parts product;
        bool rounds = false;
        expression_place(expression, result, PLACE_TERM, index, &place);
        expression_factors(expression, place.node, &product);
        for (Part *factor = product.parts; factor < product.parts + product.count; factor++)
            if (!is_whole(2 * factor->number)) {
                factor->number = rint(steps * factor->number) / steps;
                rounds = true;
            }
        place.sign = 0;
        if (rounds && (all || chance(walk->random, 50)))
            result = replace_term(walk, &place, parts_write_product(expression, &product),
                                  match_coefficient);
    }
    return result == formula ? 0 : result;
}

static NodeId drop_term(Walk *walk, NodeId formula) {
    Place place;
    draw_place(walk, formula, PLACE_TERM, &place);
    return place_fill(walk->expression, &place, 0);
}

static NodeId drop_function(Walk *walk, NodeId formula) {
    Place place;
    NodeId rest = 0;
    return take_factor(walk, formula, false, &place, &rest).node
               ? replace_term(walk, &place, rest, match_term)
               : 0;
}

/* So that a bracket's terms can go their own ways. */
static NodeId expand_bracket(Walk *walk, NodeId formula) {
    Place place;
    draw_place(walk, formula, PLACE_TERM, &place);
    const NodeId sum = expression_expand(walk->expression, place.node);
    return sum == place.node ? 0 : place_fill(walk->expression, &place, sum);
}

/* Those that a node reads, or if there are none all the walk's. */
static NodeList features_of(const Walk *walk, NodeId id, NodeId *features) {
    const NodeList order = expression_order(walk->expression, &id, 1);
    uint32_t count = 0;
    EACH_NODE (own, order)
        if (walk->expression->nodes[own].op == NODE_FEATURE && count < MOST_WALK_FEATURES)
            features[count++] = own;
    for (uint32_t i = 0, all = count ? 0 : walk->feature_count; i < all; i++)
        features[count++] = expression_leaf(walk->expression, NODE_FEATURE, walk->features[i]);
    return (NodeList){features, features + count};
}

static NodeId start_from_quotient(Walk *walk, NodeId formula) {
    NodeId features[MOST_WALK_FEATURES];
    return times_quotient(walk, expression_constant(walk->expression, 1),
                          features_of(walk, chance(walk->random, 70) ? formula : 0, features),
                          walk->sample.targets);
}

/* In place of one of a term's factors, or beside them all. */
static NodeId add_quotient(Walk *walk, NodeId formula) {
    _Alignas(64) double wanted[WALK_ROWS];
    NodeId rest = 0, variables[MOST_WALK_FEATURES];
    Place place;
    const NodeId factor = take_factor(walk, formula, false, &place, &rest).node;
    NodeList list = {variables, variables + 1};
    if (factor && chance(walk->random, 50)) {
        list = features_of(walk, factor, variables);
    } else {
        draw_place(walk, formula, PLACE_TERM, &place);
        rest = place.node;
        *variables = chance(walk->random, 50) ? draw_feature(walk) : draw_piece(walk, formula);
    }
    if (place.sign == 0)
        return 0;
    fitter_values(walk->fitter, &walk->sample, place.node, wanted);
    for (size_t row = 0; row < walk->sample.rows; row++)
        wanted[row] += place.sign * walk->residuals[row];
    const NodeId term = times_quotient(walk, rest, list, wanted);
    return term ? place_fill(walk->expression, &place, term) : 0;
}

/* Those that bring in something new have many ways to do so, of which few are any good. */
static const Proposal proposals[] = {{add_term, 22, 4},       {add_bracket, 17, 2},
                                     {add_function, 15, 4},   {change_function, 10, 2},
                                     {wrap_sum, 4, 1},        {wrap_factor, 8, 4},
                                     {change_exponent, 5, 1}, {round_exponents, 5, 1, true},
                                     {drop_term, 4, 1},       {drop_function, 3, 1},
                                     {expand_bracket, 3, 1},  {add_matched_term, 5, 1},
                                     {add_wave, 4, 1},        {add_condition, 3, 2},
                                     {add_quotient, 9, 1},    {start_from_quotient, 4, 1, true}};

const Proposal *draw_proposal(Random *random) {
    uint32_t total = 0;
    for (size_t i = 0; i < COUNT_OF(proposals); i++)
        total += proposals[i].odds;
    uint32_t draw = random_below(random, total);
    const Proposal *proposal = proposals;
    while (draw >= proposal->odds)
        draw -= proposal++->odds;
    return proposal;
}
