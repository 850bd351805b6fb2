/* When a search for a law has nothing left to find. */
#include "search/terms/convergence.h"

#include "base/float_mode.h"
#include "expression/algebra.h"
#include "search/tunables.h"

enum { MOST_COMPARED_FEATURES = 32 };

/* On fewer, the errors of a close approximation change sign as often as noise does. */
enum { ROWS_PER_OPERATION = 4 };

/* Of the target's spread: an error that no short approximation reaches. */
static const double law_error = 5e-8;

void find_neighbours(Problem *problem) {
    const Sample *sample = &problem->centred.sample;
    const size_t rows = MIN(problem->search_rows, MOST_WALK_ROWS),
                 features = MIN(problem->scaled->features, MOST_COMPARED_FEATURES);
    const double *columns[MOST_COMPARED_FEATURES];
    double scales[MOST_COMPARED_FEATURES], distances[MOST_WALK_ROWS];
    for (size_t feature = 0; feature < features; feature++) {
        Sample column = sample_part(sample, 0, rows, problem->given.roots);
        column.targets = columns[feature] =
            (problem->centred.ranges[feature].least > 0 ? sample->logs : sample->values)[feature];
        scales[feature] = 1 / (sample_variance(&column) + 1e-300);
    }
    for (size_t row = 0; row < rows; row++) {
        memset(distances, 0, sizeof distances);
        for (size_t feature = 0; feature < features; feature++)
            for (size_t other = 0; other < rows; other++) {
                const double apart = columns[feature][other] - columns[feature][row];
                distances[other] += scales[feature] * apart * apart;
            }
        distances[row] = INFINITY;
        for (size_t other = 0; other < rows; other++)
            if (distances[other] < distances[problem->neighbours[row]])
                problem->neighbours[row] = (uint16_t)other;
    }
}

/* Errors that are noise have the sign of their nearest row's as often as not. The bound is about
 * two standard deviations, as most rows are their neighbour's neighbour. Errors of rounding count
 * `by_size`, since those of small targets are lost in the error of the fit. */
static bool are_unrelated(const Problem *problem, const double *values, size_t rows, bool by_size) {
    const double *targets = problem->centred.sample.targets;
    double agreement = 0, squares = 0;
    for (size_t row = 0; row < rows; row++) {
        const size_t other = problem->neighbours[row];
        const double product = (values[row] - targets[row]) / problem->variance *
                               (values[other] - targets[other]),
                     term = by_size ? product : copysign(1, product);
        agreement += term;
        squares += term * term;
    }
    return agreement < 2.5 * sqrt(squares);
}

/* What is exact in float32 may be an approximation, which a fit in double shows. */
static bool leaves_only_noise(const Search *search, const FrontEntry *entry) {
    const Problem *problem = problem_of(search);
    const Tools *tools = problem->tools;
    const size_t rows = MIN(problem->search_rows, MOST_WALK_ROWS);
    const Sample sample = sample_part(&problem->centred.sample, 0, rows, NULL);
    const bool exact = entry->loss <= search->loss_floor;
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    Expression *expression = tools_begin(tools, &problem->centred);
    NodeId formula = terms_formula(search, tools, &sample, (Program){entry->code, entry->length});
    double loss = INFINITY;
    if (exact &&
        (formula = fitter_relax(tools->fitter, &sample, expression_simplify(expression, formula),
                                (Freedom){FREE_CONSTANTS}))) {
        loss = fitter_fit(tools->fitter, (Stopping){2 * FORMULA_ITERATIONS, 1e-3});
        formula = fitter_settle(tools->fitter, formula);
    }
    fitter_values(tools->fitter, &sample, formula, tools->values);
    float_mode_swap(mode);
    return loss <= law_error * law_error * problem->variance ||
           ((!exact || rows >= (size_t)ROWS_PER_OPERATION * entry->size) &&
            are_unrelated(problem, tools->values, rows, exact));
}

/* An exact program must have stood for a while, and the longer the larger it is. What the units
 * gave at the start need not wait. */
static bool has_stood(const Search *search, const FrontEntry *entry, int64_t generation) {
    return (!entry->generation && problem_of(search)->of_units.length) ||
           (double)(generation - entry->generation) >= exact_patience * entry->size * entry->size;
}

/* Under noise, the front's shortest description must be a short formula that leaves only noise. */
bool terms_have_converged(const Search *search, const Front *front, int64_t generation) {
    const FrontEntry *leader = NULL;
    double least = INFINITY;
    for (uint32_t index = 0; index < front->count; index++) {
        const FrontEntry *entry = front_member(front, index);
        if (entry->loss <= search->loss_floor)
            return has_stood(search, entry, generation) && leaves_only_noise(search, entry);
        const double nats = fair_log_loss(search, entry);
        leader = nats < least ? entry : leader;
        least = fmin(least, nats);
    }
    return leader && leader->size <= LARGEST_LAW && unexplained_share(search, leader->loss) < 0.5 &&
           (double)generation >= 4 * WALK_PERIOD + noisy_patience * leader->size * leader->size &&
           leaves_only_noise(search, leader);
}
