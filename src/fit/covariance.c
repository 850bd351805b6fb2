/* The covariances of parameters that groups have for themselves or share.
 *
 * Let A be a group's normal equations for its own parameters. When shared parameter j moves by 1,
 * its own make up for that, and all together move by a vector T_j. The shared ones then have the
 * equations S, the sum over the groups of T'NT, and a group's covariances are A^-1 + T S^-1 T'. */
#include "fit/estimation.h"

#include <string.h>

/* A parameter has part in a change that moves no value if it has this share of the change. */
static const double least_part = 1e-4;

typedef double Matrix[MOST_ESTIMATED][MOST_ESTIMATED];

static double normal_at(const LeastSquares *system, uint32_t i, uint32_t j) {
    return normal_row(system, MAX(i, j))[MIN(i, j)];
}

/* For an unknown that was left out: it moves by 1, and those that were kept make up for it. */
static void compensate(const LeastSquares *system, uint32_t index, double *move) {
    for (uint32_t i = 0; i < system->count; i++)
        move[i] = -normal_at(system, i, index);
    least_squares_solve(system, move);
    move[index] = 1;
}

/* Factors A, and gives each T_j. Returns the group's own parameters that are at no bound. */
static ParameterSet factor_own(const Groups *groups, size_t group, Matrix moves) {
    Fitter *fitter = groups->fitter;
    const LeastSquares *system = &fitter->system;
    double added[MOST_ESTIMATED];
    ParameterSet free = 0;
    groups_focus(groups, group);
    fitter_linearise(fitter);
    for (uint32_t i = 0; i < fitter->count; i++) {
        const bool own = !has_parameter(groups->shared, i) &&
                         !fitter_is_stopped(fitter, i, normal_at(system, system->count, i));
        added[i] = own ? 0 : INFINITY;
        free |= (ParameterSet)own << i;
    }
    least_squares_factor(system, added, least_novelty);
    for (uint32_t j = 0; j < fitter->count; j++)
        if (has_parameter(groups->shared, j))
            compensate(system, j, moves[j]);
    return free;
}

void groups_reduce(const Groups *groups, SharedSystem *shared) {
    const Fitter *fitter = groups->fitter;
    const uint32_t count = fitter->count;
    LeastSquares *reduced = &shared->system;
    *reduced = (LeastSquares){0, shared->memory[0], shared->memory[1]};
    least_squares_begin(reduced, count);
    Matrix moves = {0};
    double squares[MOST_ESTIMATED] = {0};
    for (size_t group = 0; groups->shared && group < groups->count; group++) {
        factor_own(groups, group, moves);
        for (uint32_t j = 0; j < count; j++) {
            if (!has_parameter(groups->shared, j))
                continue;
            squares[j] += normal_at(&fitter->system, j, j);
            for (uint32_t i = j; i <= count; i++)
                for (uint32_t k = 0; (i == count || has_parameter(groups->shared, i)) && k < count;
                     k++)
                    normal_row(reduced, i)[j] +=
                        moves[j][k] != 0 ? moves[j][k] * normal_at(&fitter->system, i, k) : 0;
        }
    }
    for (uint32_t j = 0; j < count; j++) {
        double *diagonal = &normal_row(reduced, j)[j];
        *diagonal = *diagonal > least_novelty * squares[j] ? *diagonal : 0;
        shared->stopped[j] = has_parameter(groups->shared, j) &&
                                     !fitter_is_stopped(fitter, j, normal_row(reduced, count)[j])
                                 ? 0
                                 : INFINITY;
    }
}

/* Those that have a part in a move of `index` which changes no value. */
static ParameterSet involved_in(const LeastSquares *system, uint32_t index, const double *move) {
    ParameterSet set = (ParameterSet)1 << index;
    for (uint32_t i = 0; i < system->count; i++)
        set |= (ParameterSet)(move[i] * move[i] * normal_at(system, i, i) >
                              least_part * least_part * normal_at(system, index, index))
               << i;
    return set;
}

/* The sum of the T_j by these amounts. */
static void combine(const Groups *groups, Matrix moves, const double *amounts, double *move) {
    const uint32_t count = groups->fitter->count;
    memset(move, 0, count * sizeof *move);
    for (uint32_t j = 0; j < count; j++)
        for (uint32_t i = 0; has_parameter(groups->shared, j) && i < count; i++)
            move[i] += amounts[j] * moves[j][i];
}

static ParameterSet find_undetermined(const Groups *groups, const SharedSystem *shared,
                                      ParameterSet free, Matrix moves) {
    const LeastSquares *own = &groups->fitter->system;
    ParameterSet set = 0;
    double amounts[MOST_ESTIMATED] = {0}, move[MOST_ESTIMATED] = {0};
    for (uint32_t j = 0; j < own->count; j++) {
        if (has_parameter(free, j) && !least_squares_kept(own, j)) {
            compensate(own, j, move);
        } else if (shared->stopped[j] == 0 && !least_squares_kept(&shared->system, j)) {
            compensate(&shared->system, j, amounts);
            combine(groups, moves, amounts, move);
        } else {
            continue;
        }
        set |= involved_in(own, j, move);
    }
    return set;
}

size_t groups_covariances(const Groups *groups, double *covariances, ParameterSet *undetermined) {
    const LeastSquares *own = &groups->fitter->system;
    const uint32_t count = groups->fitter->count;
    SharedSystem shared;
    Matrix moves = {0};
    groups_reduce(groups, &shared);
    size_t rank = least_squares_factor(&shared.system, shared.stopped, least_novelty);
    for (size_t group = 0; group < groups->count; group++, covariances += (size_t)count * count) {
        const ParameterSet free = factor_own(groups, group, moves);
        least_squares_invert(own, covariances);
        for (uint32_t i = 0; i < count; i++) {
            rank += least_squares_kept(own, i);
            double amounts[MOST_ESTIMATED], move[MOST_ESTIMATED];
            for (uint32_t j = 0; j < count; j++)
                amounts[j] = has_parameter(groups->shared, j) ? moves[j][i] : 0;
            least_squares_solve(&shared.system, amounts);
            combine(groups, moves, amounts, move);
            for (uint32_t j = 0; j < count; j++)
                covariances[i * count + j] += move[j];
        }
        undetermined[group] = find_undetermined(groups, &shared, free, moves);
    }
    return rank;
}
