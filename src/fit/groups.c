/* Fitting one formula to many groups of rows. Each group is fitted on its own with the shared
 * parameters held, and those then move by what all groups have left. So the time grows only as the
 * groups do. */
#include "fit/estimation.h"

#include "base/number.h"
#include <string.h>

/* Up to so many groups are each searched. Of more, a few are, and the rest start from the first. */
enum { FEW_GROUPS = 16, PROBED_GROUPS = 4 };

enum { FULL_EFFORT = 6, GROUP_STEPS = 120, SHARED_STEPS = 200, MOST_REJECTIONS = 12 };

/* A group that leaves so many times the usual variance may have met another minimum. */
static const double suspicious_variance = 5;

static const double negligible_gain = 1e-14, acceptable_gain = 1e-7;

size_t groups_focus(const Groups *groups, size_t group) {
    Fitter *fitter = groups->fitter;
    size_t rows = 0;
    fitter_focus(fitter, groups->firsts[group], groups->firsts[group + 1] - groups->firsts[group]);
    for (uint32_t i = 0; i < fitter->count; i++)
        fitter->parameters[i].value = groups->values[group * fitter->count + i];
    for (size_t row = groups->firsts[group]; row < groups->firsts[group + 1]; row++)
        rows += fitter->sample.roots[row] > 0;
    return rows;
}

static void keep(const Groups *groups, size_t group, Outcome outcome) {
    for (uint32_t i = 0; i < groups->fitter->count; i++)
        groups->values[group * groups->fitter->count + i] = groups->fitter->parameters[i].value;
    groups->outcomes[group] = outcome;
}

static void hold_shared(const Groups *groups, bool held) {
    for (uint32_t i = 0; i < groups->fitter->count; i++)
        groups->fitter->parameters[i].held = held && has_parameter(groups->shared, i);
}

static void set_shared(const Groups *groups, const double *values) {
    const uint32_t count = groups->fitter->count;
    for (size_t at = 0; at < groups->count * count; at++)
        if (has_parameter(groups->shared, at % count))
            groups->values[at] = values[at % count];
}

/* Returns the sum of squares. Without `keeps`, the groups' values stay as they were. */
static double fit_each(const Groups *groups, const double *shared, bool keeps) {
    Fitter *fitter = groups->fitter;
    double squares = 0;
    hold_shared(groups, true);
    for (size_t group = 0; group < groups->count; group++) {
        groups_focus(groups, group);
        for (uint32_t i = 0; i < fitter->count; i++)
            fitter->parameters[i].value =
                has_parameter(groups->shared, i) ? shared[i] : fitter->parameters[i].value;
        const Outcome outcome = fitter_converge(fitter, GROUP_STEPS, negligible_gain);
        squares += outcome.squares;
        if (keeps)
            keep(groups, group, outcome);
    }
    hold_shared(groups, false);
    return squares;
}

/* Returns what the step promises. */
static double find_shared_step(const Groups *groups, SharedSystem *shared, double damping,
                               double *values) {
    const Fitter *fitter = groups->fitter;
    double added[MOST_ESTIMATED];
    for (uint32_t i = 0; i < fitter->count; i++)
        added[i] = shared->stopped[i] + damping * normal_row(&shared->system, i)[i];
    least_squares_factor(&shared->system, added, least_novelty);
    const double gain = least_squares_solution(&shared->system, values);
    for (uint32_t i = 0; i < fitter->count; i++)
        values[i] = fmin(fmax(groups->values[i] + values[i], fitter->bounds[i].least),
                         fitter->bounds[i].most);
    return gain;
}

/* A step that promises little cannot throw the groups far, and needs no trial. */
static void fit_shared(Groups *groups, double squares) {
    Fitter *fitter = groups->fitter;
    fitter_focus(fitter, 0, groups->firsts[groups->count]);
    const double rounding = fitter_rounding(fitter);
    SharedSystem shared;
    double values[MOST_ESTIMATED], last_gain = INFINITY;
    groups->converged = !groups->shared;
    for (int step = 0; groups->shared && step < SHARED_STEPS && squares < INFINITY; step++) {
        groups_reduce(groups, &shared);
        const double gain = find_shared_step(groups, &shared, 0, values);
        groups->converged = gain <= acceptable_gain * squares + rounding;
        if (gain <= negligible_gain * squares + rounding ||
            (groups->converged && gain >= last_gain))
            return;
        last_gain = gain;
        for (int rejections = 0; !groups->converged && !(fit_each(groups, values, false) < squares);
             rejections++) {
            if (rejections == MOST_REJECTIONS)
                return;
            find_shared_step(groups, &shared, 1e-4 * pow(10, rejections), values);
        }
        squares = fit_each(groups, values, true);
    }
}

void groups_refine(Groups *groups) {
    fit_shared(groups, fit_each(groups, groups->values, true));
}

typedef struct {
    Groups *groups;
    const Hints *hints;
    Random random;
} GroupSearch;

/* From its present values. Returns whether another start did better. */
static bool search_group(const GroupSearch *search, size_t group, uint32_t effort) {
    Groups *groups = search->groups;
    Outcome from_start;
    groups_focus(groups, group);
    const Outcome outcome = fitter_search(groups->fitter, search->hints, ~(ParameterSet)0, effort,
                                          random_branch(search->random, group), &from_start);
    keep(groups, group, outcome);
    return outcome.squares < 0.99 * from_start.squares;
}

/* Gives all groups the fit of the largest, or if that has too few rows the fit of all together. */
static void fit_first(const GroupSearch *search, ParameterSet started) {
    Groups *groups = search->groups;
    Fitter *fitter = groups->fitter;
    const size_t *firsts = groups->firsts;
    size_t largest = 0;
    for (size_t group = 0; group < groups->count; group++) {
        keep(groups, group, (Outcome){INFINITY});
        if (firsts[group + 1] - firsts[group] > firsts[largest + 1] - firsts[largest])
            largest = group;
    }
    if (groups_focus(groups, largest) <= fitter->count + 1)
        fitter_focus(fitter, 0, firsts[groups->count]);
    const Outcome outcome =
        fitter_search(fitter, search->hints, started, groups->count > FEW_GROUPS ? 2 : FULL_EFFORT,
                      search->random, &groups->from_start);
    for (size_t group = 0; group < groups->count; group++)
        keep(groups, group, outcome);
}

/* Returns whether the groups differ too much for one's fit to be a start for the others. The shared
 * parameters get their medians. */
static bool probe(const GroupSearch *search) {
    Groups *groups = search->groups;
    const uint32_t count = groups->fitter->count;
    const size_t probes = groups->count > FEW_GROUPS ? PROBED_GROUPS : groups->count;
    double found[MOST_ESTIMATED][FEW_GROUPS], medians[MOST_ESTIMATED];
    size_t probed = 0;
    bool differ = false;
    for (size_t i = 0; i < probes; i++) {
        const size_t group = (2 * i + 1) * groups->count / (2 * probes);
        if (groups_focus(groups, group) <= count + 1)
            continue;
        differ |= search_group(search, group, probes == groups->count ? 2 : 1);
        for (uint32_t k = 0; k < count; k++)
            found[k][probed] = groups->values[group * count + k];
        probed++;
    }
    for (uint32_t k = 0; probed && k < count; k++)
        medians[k] = number_select(found[k], probed, probed / 2);
    if (probed)
        set_shared(groups, medians);
    return differ && (probes < groups->count || groups->shared);
}

/* Searches all groups, or those that did not converge or fit badly. Returns whether any gained. */
static bool search_again(const GroupSearch *search, bool all, double *variances) {
    Groups *groups = search->groups;
    const size_t *firsts = groups->firsts;
    for (size_t group = 0; group < groups->count; group++)
        variances[group] =
            groups->outcomes[group].squares / (double)(firsts[group + 1] - firsts[group]);
    const double bar =
        suspicious_variance * number_select(variances, groups->count, groups->count / 2);
    bool gained = false;
    hold_shared(groups, true);
    for (size_t group = 0; group < groups->count; group++)
        if (all || !groups->outcomes[group].converged ||
            groups->outcomes[group].squares > bar * (double)(firsts[group + 1] - firsts[group]))
            gained |= search_group(search, group, 1);
    hold_shared(groups, false);
    return gained;
}

void groups_fit(Groups *groups, const Hints *hints, ParameterSet started, Random random,
                double *scratch) {
    const GroupSearch search = {groups, hints, random};
    fit_first(&search, started);
    groups->converged = true;
    if (groups->count == 1)
        return;
    const bool differ = probe(&search);
    fit_each(groups, groups->values, true);
    search_again(&search, differ, scratch);
    if (!groups->shared)
        return;
    groups_refine(groups);
    if (search_again(&search, false, scratch))
        groups_refine(groups);
}
