/* Random pieces for a formula. */
#include "search/laws/pieces.h"

#include "exec/scalar/math.h"
#include "search/tunables.h"

double draw_between(const Walk *walk, double least, double most) {
    return least * precise_pow(most / least, random_unit(walk->random));
}

static bool is_wanted(const Item *item, const Item *parent, Wanted wanted) {
    const bool is_factor = parent && parent->op == ITEM_TERM;
    return wanted == ANY_TERM     ? item->op == ITEM_TERM
           : wanted == ANY_SUM    ? expression_arity(item->op) == 1
           : wanted == ANY_FACTOR ? is_factor
                                  : is_factor && expression_arity(item->op) == 1;
}

/* By reservoir sampling. */
static void visit(const Walk *walk, const Expression *formula, Site site, Wanted wanted,
                  uint32_t *seen, Site *drawn) {
    if (is_wanted(&formula->items[site.id], site.parent ? &formula->items[site.parent] : NULL,
                  wanted) &&
        !random_below(walk->random, ++*seen))
        *drawn = site;
    EACH_CHILD (child, formula, site.id)
        visit(walk, formula, (Site){child, site.id}, wanted, seen, drawn);
}

Site draw_site(const Walk *walk, const Expression *formula, Wanted wanted) {
    Site drawn = {0};
    visit(walk, formula, (Site){formula->root}, wanted, &(uint32_t){0}, &drawn);
    return drawn;
}

typedef struct {
    double mean, spread, size, peak;
} Summary;

static Summary summarise(const Walk *walk, const Expression *formula, ItemId id) {
    double values[BLOCK_ROWS], sum = 0, squares = 0, peak = 0;
    Sample few = walk->sample;
    few.rows = MIN(few.rows, BLOCK_ROWS / 4);
    if (!solver_values(walk->solver, &few, formula, id, values))
        return (Summary){NAN, NAN, NAN, NAN};
    for (size_t row = 0; row < few.rows; row++) {
        sum += values[row];
        squares += values[row] * values[row];
        peak = MAX(peak, fabs(values[row]));
    }
    const double mean = sum / (double)few.rows, square = squares / (double)few.rows;
    return (Summary){mean, sqrt(fabs(square - mean * mean)), isnormal(square) ? sqrt(square) : NAN,
                     peak};
}

double typical_size(const Walk *walk, const Expression *formula, ItemId id) {
    return summarise(walk, formula, id).size;
}

ItemId copy_of_term(Expression *formula, ItemId term) {
    return sum_of_term(formula, expression_clone(formula, formula, term));
}

static const SampleColumn *draw_column(const Walk *walk) {
    return &walk->sample.columns[random_below(walk->random, walk->sample.count)];
}

static ItemId draw_feature(const Walk *walk, Expression *formula) {
    return sum_of_feature(formula, draw_column(walk)->feature);
}

static ItemId draw_product(const Walk *walk, Expression *formula) {
    static const double exponents[] = {1, 1, 1, 1, -1, -1, 2, -2};
    ItemId product = sum_of_constant(formula, 1);
    do {
        const double exponent = exponents[random_below(walk->random, COUNT_OF(exponents))];
        const ItemId power = sum_power(formula, draw_feature(walk, formula), exponent);
        product = sum_apply(formula, LINEAL_MUL, product, power);
    } while (chance(walk, FURTHER_FEATURE_ODDS));
    return product;
}

/* Of two features, or of a feature and one of its values. */
static ItemId draw_difference(const Walk *walk, Expression *formula) {
    const SampleColumn *column = draw_column(walk), *other = draw_column(walk);
    const ItemId second =
        other == column
            ? sum_of_constant(formula,
                              column->values[random_below(walk->random, walk->sample.rows)])
            : sum_of_feature(formula, other->feature);
    const unsigned op = chance(walk, SUM_FOR_DIFFERENCE_ODDS) ? LINEAL_ADD : LINEAL_SUB;
    return sum_apply(formula, op, sum_of_feature(formula, column->feature), second);
}

/* What occurs once in a law often occurs again. */
static ItemId draw_repeat(const Walk *walk, Expression *formula) {
    const bool whole_sum = chance(walk, 50);
    const ItemId id = draw_site(walk, formula, whole_sum ? ANY_FUNCTION : ANY_TERM).id;
    if (!id || !formula->items[id].child)
        return draw_product(walk, formula);
    if (!whole_sum)
        return copy_of_term(formula, id);
    const ItemId copy = expression_clone(formula, formula, id);
    formula->items[copy].op = LINEAL_COPY;
    formula->items[copy].number = 1;
    return copy;
}

unsigned draw_function(const Walk *walk) {
    static const uint8_t functions[] = {LINEAL_SIN, LINEAL_COS, LINEAL_EXP,  LINEAL_SIN, LINEAL_COS,
                                        LINEAL_EXP, LINEAL_LOG, LINEAL_TANH, LINEAL_ASIN};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        const unsigned op = functions[random_below(walk->random, COUNT_OF(functions))];
        if (walk->allowed >> op & 1)
            return op;
    }
    return LINEAL_COPY;
}

ItemId draw_argument(const Walk *walk, Expression *formula) {
    const uint32_t draw = random_below(walk->random, 4);
    const ItemId argument = draw == 0   ? draw_feature(walk, formula)
                            : draw == 1 ? draw_product(walk, formula)
                            : draw == 2 ? draw_difference(walk, formula)
                                        : draw_repeat(walk, formula);
    if (chance(walk, SQUARED_ARGUMENT_ODDS))
        return sum_power(formula, argument, 2);
    return chance(walk, LONGER_ARGUMENT_ODDS)
               ? sum_apply(formula, LINEAL_MUL, argument, draw_product(walk, formula))
               : argument;
}

/* An angle is often in radians as it is. Otherwise only a near guess of its frequency will do. */
static ItemId scaled_angle(const Walk *walk, Expression *formula, ItemId angle, Summary summary) {
    static const double plain[] = {1, 1, 1, 1, 0.5, 0.5, 2};
    const double scale = plain[random_below(walk->random, COUNT_OF(plain))];
    if (summary.spread < most_angle_spread && summary.spread > least_angle_spread &&
        chance(walk, PLAIN_ANGLE_ODDS))
        return sum_times(formula, angle, scale);
    sum_times(formula, angle,
              draw_between(walk, least_angle_spread, most_angle_spread) / summary.spread);
    return chance(walk, PHASE_ODDS)
               ? sum_apply(formula, LINEAL_ADD, angle,
                           sum_of_constant(formula, M_PI * random_unit(walk->random)))
               : angle;
}

ItemId scaled_call(const Walk *walk, Expression *formula, unsigned op, ItemId argument) {
    const Summary summary = summarise(walk, formula, argument);
    if (!(summary.spread > 1e-6 * summary.size))
        return argument;
    if (op == LINEAL_SIN || op == LINEAL_COS)
        argument = scaled_angle(walk, formula, argument, summary);
    else if (op == LINEAL_EXP)
        sum_times(formula, argument,
                  either_sign(walk, draw_between(walk, 0.1, 4)) / summary.spread);
    else if (op == LINEAL_LOG && chance(walk, 50))
        argument = sum_apply(formula, LINEAL_ADD, argument,
                             sum_of_constant(formula, draw_between(walk, 0.3, 3) * summary.size));
    else if (op != LINEAL_LOG)
        sum_times(formula, argument,
                  op == LINEAL_ASIN ? draw_between(walk, 0.5, 1) / summary.peak
                                    : draw_between(walk, 0.5, 3) / summary.size);
    return sum_apply(formula, op, argument, 0);
}

ItemId draw_piece(const Walk *walk, Expression *formula) {
    if (chance(walk, PRODUCT_PIECE_ODDS))
        return draw_product(walk, formula);
    const ItemId argument = draw_argument(walk, formula);
    if (!chance(walk, FUNCTION_PIECE_ODDS))
        return argument;
    const ItemId call = scaled_call(walk, formula, draw_function(walk), argument);
    return chance(walk, LONGER_FUNCTION_ODDS)
               ? sum_apply(formula, LINEAL_MUL, call, draw_product(walk, formula))
               : call;
}
