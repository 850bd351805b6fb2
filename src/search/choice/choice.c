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

/* Correlated errors are less evidence than there are rows: the share (1 - r)/(1 + r), for a
 * correlation of r between each row's error and the next one's. It takes a table that is all there.
 */
static double independent_share(const Search *search, Candidate *candidate) {
    const Problem *problem = problem_of(search);
    const Tools *tools = problem->tools;
    const size_t rows = search->table->rows;
    if (search->table->classes || problem->raw.sample.total != (double)rows)
        return 1;
    const Sample sample = candidate_errors(search, candidate);
    double *errors = tools->spare, squares = 1e-300, products = 0;
    for (size_t i = 0; i < sample.rows; i++)
        if (problem->places[i] != SIZE_MAX)
            errors[problem->rows[problem->places[i]]] =
                sample.roots[i] * (sample.targets[i] - tools->values[i]);
    for (size_t row = 0; row < rows; row++) {
        squares += errors[row] * errors[row];
        products += row ? errors[row] * errors[row - 1] : 0;
    }
    const double correlation = products / squares;
    return correlation > 3 / sqrt((double)rows) ? fmax((1 - correlation) / (1 + correlation), 0.1)
                                                : 1;
}

/* A constant has to be stated the more exactly, the more of the variance the formula explains. Few
 * rows to spare raise its price as in Hurvich and Tsai's correction, and that of its choices too.
 * A ridge holds its weights back, and one nat covers those of a loose fit. */
static double regression_nats(const Search *search, const Candidate *candidate,
                              const Candidate *baseline, double evidence) {
    const double rows = problem_of(search)->raw.sample.total, count = candidate->parameters,
                 spare = rows - count - 1 - (double)candidate->noise.outliers,
                 gain = baseline->error_nats - candidate->error_nats, digits = fmax(gain, 0) / rows;
    if (spare <= 0)
        return count > 1 ? INFINITY : 0;
    const double shape = candidate == baseline
                             ? 0
                             : size_nats * (1 + precise_log(1 + candidate->operations)) +
                                   operation_nats * (candidate->operations +
                                                     (1 + few_rows / rows) * candidate->choices);
    return engine_settings(search->engine)->parsimony * shape - evidence * gain +
           count * (is_linear(candidate) ? fmax(digits + 0.5, 1) : digits + rows / spare);
}

/* The terms of an extended linear model were chosen for all classes at once, and are held back. */
static double class_nats(const Search *search, const Candidate *candidate, double evidence) {
    const bool extended = candidate->member.candidate.origin == LINEAL_EXTENDED_LINEAR;
    return engine_settings(search->engine)->parsimony * class_operation_nats *
               (candidate->operations + candidate->choices) /
               (extended ? (double)search->table->classes - 1 : 1) +
           evidence * candidate->error_nats;
}

/* The fewer the rows that keep clear of a pole, the likelier it is that the next one meets it. */
static double pole_nats(const Search *search, const Candidate *candidate) {
    const double rows = problem_of(search)->raw.sample.total + few_rows;
    return !candidate->member.candidate.regular || candidate->strays
               ? rows / 2 * precise_log(pole_gain)
           : candidate->relies_on_rows ? few_rows * few_rows / rows
                                       : 0;
}

static double description_length(const Search *search, const Candidate *candidate,
                                 const Candidate *baseline, double evidence) {
    const lineal_candidate *facts = &candidate->member.candidate;
    if (facts->size > (size_t)engine_settings(search->engine)->max_size ||
        facts->train.not_finite || candidate->is_barred)
        return INFINITY;
    const double pole = fits_guesses_only(search) ? 0 : pole_nats(search, candidate);
    return pole + (search->table->classes ? class_nats(search, candidate, evidence)
                                          : regression_nats(search, candidate, baseline, evidence));
}

static Candidate *shortest(const Search *search, Candidate *candidates, size_t count,
                           double evidence) {
    Candidate *first = candidates + fits_guesses_only(search),
              *chosen = first->is_barred ? candidates : first;
    double least = INFINITY;
    for (Candidate *own = first; own < candidates + count; own++) {
        const double nats = description_length(search, own, candidates, evidence);
        chosen = nats < least ? own : chosen;
        least = fmin(least, nats);
    }
    return chosen;
}

/* The errors of a long or loose formula are correlated wherever the table is sorted, so only those
 * of a law tell of the noise. */
Candidate *choose_candidate(const Search *search, Candidate *candidates, size_t count) {
    Candidate *chosen = shortest(search, candidates, count, effective_share(search));
    const lineal_candidate *facts = &chosen->member.candidate;
    const double share = facts->size <= SHORT_SIZE && 1 - facts->train.score < law_share &&
                                 1 - facts->train.score > exact_error * exact_error
                             ? independent_share(search, chosen)
                             : 1;
    chosen = share < 1 ? shortest(search, candidates, count, share) : chosen;
    chosen->is_correlated = share < 1;
    return chosen;
}
