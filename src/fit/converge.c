/* Taking a fit to its last digits. Steps of Gauss and Newton go as far as they hold, since each
 * linearisation checks the last step for nothing. Where one fails, damped steps take over. */
#include "fit/estimation.h"

#include <float.h>
#include <string.h>

enum { DAMPED_STEPS = 30, MOST_REJECTIONS = 24 };

/* The share of the sum of squares that a step may still promise where none helps any more. */
static const double acceptable_gain = 1e-7;

/* Each value may be off by some roundings. */
static const double value_error = 16 * DBL_EPSILON;

double fitter_rounding(const Fitter *fitter) {
    double squares = 0;
    for (size_t row = fitter->first_row; row < fitter->first_row + fitter->sample.rows; row++) {
        const double target = fitter->sample.roots[row] * fitter->sample.targets[row];
        squares += target * target;
    }
    return value_error * value_error * squares;
}

bool fitter_is_stopped(const Fitter *fitter, uint32_t index, double direction) {
    const double value = fitter->parameters[index].value;
    return fitter->bounds && ((value <= fitter->bounds[index].least && !(direction > 0)) ||
                              (value >= fitter->bounds[index].most && !(direction < 0)));
}

/* Returns what the step promises. It has a number for each parameter, and `stopped` receives those
 * at their bounds. */
static double find_step(Fitter *fitter, double *step, ParameterSet *stopped) {
    const LeastSquares *system = &fitter->system;
    double added[MOST_ESTIMATED], solution[MOST_ESTIMATED];
    *stopped = 0;
    for (uint32_t i = 0, k = 0; i < fitter->count; i++) {
        if (fitter->parameters[i].held)
            continue;
        const bool stops = fitter_is_stopped(fitter, i, normal_row(system, system->count)[k]);
        *stopped |= (ParameterSet)stops << i;
        added[k++] = stops ? INFINITY : 0;
    }
    least_squares_factor(system, added, least_novelty);
    const double gain = least_squares_solution(system, solution);
    for (uint32_t i = 0, k = 0; i < fitter->count; i++)
        step[i] = fitter->parameters[i].held ? 0 : solution[k++];
    return gain;
}

static double take_damped_steps(Fitter *fitter, ParameterSet stopped) {
    for (uint32_t i = 0; i < fitter->count; i++)
        fitter->parameters[i].held |= has_parameter(stopped, i);
    const double squares =
        fitter_fit(fitter, (Stopping){DAMPED_STEPS, .rejections = MOST_REJECTIONS});
    for (uint32_t i = 0; i < fitter->count; i++)
        fitter->parameters[i].held &= !has_parameter(stopped, i);
    return squares;
}

Outcome fitter_converge(Fitter *fitter, uint32_t steps, double negligible_gain) {
    assert(fitter->count <= MOST_ESTIMATED && fitter->sample.total == 1);
    const double rounding = fitter_rounding(fitter);
    double squares = fitter_linearise(fitter), last_gain = INFINITY, step[MOST_ESTIMATED];
    for (uint32_t taken = 0; taken < steps && squares < INFINITY; taken++) {
        ParameterSet stopped;
        const double gain = find_step(fitter, step, &stopped);
        const bool close = gain <= acceptable_gain * squares + rounding;
        if (gain <= negligible_gain * squares + rounding / 16 || (close && !(gain < last_gain)))
            return (Outcome){squares, true};
        Parameter before[MOST_ESTIMATED];
        memcpy(before, fitter->parameters, fitter->count * sizeof *before);
        fitter_move(fitter, step);
        const double after = fitter_linearise(fitter);
        /* So near the end, the gain is more exact than the sum is. */
        if (squares - after > gain / 4 ||
            (close && after < squares + gain + sqrt(squares * rounding))) {
            squares = after;
            last_gain = gain;
            continue;
        }
        memcpy(fitter->parameters, before, fitter->count * sizeof *before);
        if (!(take_damped_steps(fitter, stopped) < squares))
            return (Outcome){squares, close};
        taken += DAMPED_STEPS;
        last_gain = INFINITY;
        squares = fitter_linearise(fitter);
    }
    return (Outcome){squares, false};
}
