/* Choosing the model by description length. A larger formula is the best of more that were tried,
 * so it must gain more, in the logarithm of the likelihood, to be more than luck. The unit is the
 * nat, a factor of e in the likelihood. */
#include "search/terms/contenders.h"

#include "exec/scalar/math.h"

typedef struct {
    const Search *search;
    size_t rows;
    double rate;  /* nats for each unit of size */
    double power; /* a regression's likelihood goes as its loss to the power of minus this */
    double effective_share; /* of the rows, as evidence for a classifier */
} Judge;

/* The terms of an extended linear model were chosen for all classes at once, and are held back. */
static double cost_of(const Judge *judge, const Contender *contender) {
    const double size =
        (double)MIN(contender->size, contender->member.equation.length + SIZE_SLACK) +
        contender->waves;
    switch (contender->member.candidate.origin) {
    case LINEAL_SEARCHED:
        return judge->rate * size + contender->unpaid;
    case LINEAL_EXTENDED_LINEAR:
        return judge->rate * size / ((double)judge->search->table->classes - 1);
    default:
        return 0;
    }
}

static double floored(const Judge *judge, const Contender *contender) {
    return fmax(contender->loss, judge->search->table->classes ? 0 : judge->search->loss_floor);
}

static double gain_of(const Judge *judge, const Contender *better, const Contender *other) {
    const double own = floored(judge, better), others = floored(judge, other);
    return judge->search->table->classes
               ? judge->effective_share * (double)judge->rows * (others - own)
               : judge->power * precise_log(others / own);
}

/* The standard error of that gain, which is large if a few rows make up most of it. */
static double doubt_of(const Judge *judge, const Contender *a, const Contender *b) {
    const double mean = a->loss - b->loss;
    double squares = 0;
    for (size_t row = 0; row < judge->rows; row++) {
        const double difference = (double)a->losses[row] - b->losses[row] - mean;
        squares += difference * difference;
    }
    return sqrt(squares) *
           (judge->search->table->classes
                ? class_doubt * judge->effective_share
                : 2 * judge->power / (double)judge->rows / (floored(judge, a) + floored(judge, b)));
}

static bool earns_its_cost(const Judge *judge, const Contender *dearer, const Contender *cheaper) {
    return gain_of(judge, dearer, cheaper) - doubt_of(judge, dearer, cheaper) >
           cost_of(judge, dearer) - cost_of(judge, cheaper);
}

/* Constants within terms are fitted to the very rows that the losses leave out. */
static bool has_rows_to_spare(const Judge *judge, const Equation *equation) {
    size_t constants = 0;
    for (const lineal_instruction *at = equation->code; at < equation->code + equation->length;
         at++)
        for (int i = 0; i < operator_table[at->op].operands; i++)
            constants +=
                at->kinds[i] == LINEAL_CONSTANT && !is_whole(2.0 * at->operands[i].constant);
    return ROWS_PER_CONSTANT * constants <= judge->rows * MAX(judge->search->table->classes, 1);
}

static bool is_eligible(const Judge *judge, const Contender *contender) {
    const Member *member = &contender->member;
    if (contender->status ||
        member->equation.length > (size_t)engine_settings(judge->search->engine)->max_size)
        return false;
    return fits_guesses_only(judge->search) ||
           (member->candidate.regular && isfinite(contender->loss) &&
            (is_linear(contender) || has_rows_to_spare(judge, &member->equation)));
}

/* The mean square by which two models' errors differ, row by row. */
static double disagreement(const Judge *judge, const Contender *a, const Contender *b) {
    double squares = 0;
    for (size_t row = 0; row < judge->rows; row++) {
        const double difference = sqrtf(a->losses[row]) - sqrtf(b->losses[row]);
        squares += difference * difference;
    }
    return squares / (double)judge->rows;
}

/* A linear model pays nothing for its size, so it gives way to one no longer that predicts the
 * same. An equal loss would not do, since the search's losses are lucky ones. */
static size_t shortest_alike(const Judge *judge, const Contender *contenders, size_t count,
                             size_t linear) {
    size_t chosen = linear;
    for (size_t index = count; index--;) {
        const Contender *other = &contenders[index];
        if (other->member.candidate.origin == LINEAL_SEARCHED && is_eligible(judge, other) &&
            other->member.equation.length <= contenders[chosen].member.equation.length &&
            gain_of(judge, &contenders[linear], other) < alike_nats &&
            disagreement(judge, other, &contenders[linear]) <= negligible_share * contenders->loss)
            chosen = index;
    }
    return chosen;
}

/* A law's program may owe its size and its loss to constants that its formula has lost, so laws
 * meet again as they are written. A gain of g nats has a standard error of the root of 2g. */
static size_t shortest_law(const Judge *judge, const Contender *contenders, size_t count,
                           size_t chosen) {
    const double floor = loss_for_user(judge->search, judge->search->loss_floor);
    for (size_t index = count; index--;) {
        const Contender *rival = &contenders[index], *best = &contenders[chosen];
        if (!best->is_law || !rival->is_law || !is_eligible(judge, rival))
            continue;
        const double saved = (double)best->member.equation.length + best->waves -
                             (double)rival->member.equation.length - rival->waves,
                     gain = judge->power *
                            precise_log(fmax(rival->member.candidate.train.loss, floor) /
                                        fmax(best->member.candidate.train.loss, floor));
        if (saved > 0 && gain - sqrt(2 * fmax(gain, 0)) <= judge->rate * saved)
            chosen = index;
    }
    return chosen;
}

static size_t shortest_faultless(const Judge *judge, const Contender *contenders, size_t count,
                                 size_t chosen) {
    size_t least = SIZE_MAX;
    for (size_t index = 0; index < count; index++) {
        const Member *member = &contenders[index].member;
        if (is_eligible(judge, &contenders[index]) && member->candidate.train.score == 1 &&
            member->equation.length < least) {
            least = member->equation.length;
            chosen = index;
        }
    }
    return chosen;
}

/* Each in turn meets the best so far, from the smallest up. */
static size_t choose(const Judge *judge, const Contender *contenders, size_t count) {
    size_t chosen = 0;
    for (size_t index = 1; index < count; index++) {
        const Contender *rival = &contenders[index], *best = &contenders[chosen];
        if (!is_eligible(judge, rival))
            continue;
        const bool wins = rival->member.candidate.origin == LINEAL_LINEAR
                              ? gain_of(judge, rival, best) > linear_nats
                          : cost_of(judge, rival) >= cost_of(judge, best)
                              ? earns_its_cost(judge, rival, best)
                              : !earns_its_cost(judge, best, rival);
        chosen = wins || (!chosen && fits_guesses_only(judge->search)) ? index : chosen;
    }
    return is_linear(&contenders[chosen]) ? shortest_alike(judge, contenders, count, chosen)
                                          : shortest_law(judge, contenders, count, chosen);
}

/* The balanced loss counts a rare class's rows many times, which makes them no more evidence. This
 * is Kish's effective sample size, over the number of rows. */
static double effective_share(const Search *search, const Columns *columns) {
    if (engine_settings(search->engine)->loss != LOSS_BALANCED)
        return 1;
    double squares = 0;
    for (size_t row = 0; row < columns->rows; row++)
        squares += (double)columns->balance[row] * columns->balance[row];
    return (double)columns->rows / squares; /* the weights' mean is 1 */
}

size_t choose_contender(const Search *search, const Contender *contenders, size_t count) {
    const TermSearch *state = search->state;
    const size_t rows = state->fitting_columns->rows;
    const lineal_settings *settings = engine_settings(search->engine);
    const double rate = (search->table->classes ? class_size_nats : size_nats) *
                        (1 + few_rows / ((double)rows + fewest_rows));
    const Judge judge = {search, rows,
                         settings->parsimony * fmax(rate, least_penalty * (double)rows / 2),
                         (double)rows / (settings->loss == LOSS_ABSOLUTE ? 1 : 2),
                         effective_share(search, state->fitting_columns)};
    const size_t chosen = choose(&judge, contenders, count);
    return search->table->classes && is_truth_table(search->table)
               ? shortest_faultless(&judge, contenders, count, chosen)
               : chosen;
}
