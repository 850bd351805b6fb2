/* Choosing the model by description length: the nats that it takes to state a formula, and then the
 * rows' errors under it. A nat is a factor of e in the likelihood. */
#include "search/choice/choice.h"

#include "exec/scalar/math.h"
#include "search/tunables.h"

/* The balanced loss counts a rare class's rows many times, which makes them no more evidence. This
 * is Kish's effective sample size, over the number of rows. */
static double effective_share(const Search *search) {
    const Sample *sample = &problem_of(search)->raw.sample;
    double squares = 0;
    for (size_t row = 0; row < sample->rows; row++)
        squares +=
            sample->roots[row] * sample->roots[row] * sample->roots[row] * sample->roots[row];
    return engine_settings(search->engine)->loss == LOSS_BALANCED ? sample->total / squares : 1;
}

/* The logarithm of the errors' variance. The validation rows count as a fit without them predicts
 * them. */
static double log_variance(const Search *search, const lineal_candidate *facts) {
    const double floor = loss_for_user(search, search->loss_floor),
                 unseen = (double)facts->validation.rows / (double)facts->train.rows;
    return (engine_settings(search->engine)->loss == LOSS_ABSOLUTE ? 2 : 1) *
           ((1 - unseen) * precise_log(facts->train.loss + floor) +
            (unseen > 0 ? unseen * precise_log(facts->validation.loss + floor) : 0));
}

/* A constant has to be stated the more exactly, the more of the variance the formula explains. Few
 * rows to spare raise its price as in Hurvich and Tsai's correction. */
static double regression_nats(const Search *search, const Candidate *candidate,
                              const Candidate *baseline) {
    const double rows = problem_of(search)->raw.sample.total, count = candidate->parameters,
                 gain = log_variance(search, &baseline->member.candidate) -
                        log_variance(search, &candidate->member.candidate);
    if (count + 1 >= rows)
        return count > 1 ? INFINITY : 0;
    return -rows / 2 * gain + count * (rows / (rows - count - 1) + fmax(gain, 0) / 2);
}

static double description_length(const Search *search, const Candidate *candidate,
                                 const Candidate *baseline) {
    const lineal_settings *settings = engine_settings(search->engine);
    const lineal_candidate *facts = &candidate->member.candidate;
    if (facts->size > (size_t)settings->max_size || (!facts->regular && !fits_guesses_only(search)))
        return INFINITY;
    /* The terms of an extended linear model were chosen for all classes at once, and are held back.
     */
    const double operations =
        candidate->operations /
        (facts->origin == LINEAL_EXTENDED_LINEAR ? (double)search->table->classes - 1 : 1);
    return settings->parsimony * (search->table->classes ? class_operation_nats : operation_nats) *
               operations +
           (search->table->classes ? effective_share(search) * candidate->class_nats
                                   : regression_nats(search, candidate, baseline));
}

size_t choose_candidate(const Search *search, const Candidate *candidates, size_t count) {
    size_t chosen = fits_guesses_only(search);
    double least = INFINITY;
    for (size_t index = chosen; index < count; index++) {
        const double nats = description_length(search, &candidates[index], candidates);
        chosen = nats < least ? index : chosen;
        least = fmin(least, nats);
    }
    return chosen;
}
