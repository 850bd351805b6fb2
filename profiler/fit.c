/* From a study's pairs to a curve for each phase. */
#include "study.h"

#include <math.h>

/* Standard deviations of one pair, in shares of its time: what is assumed until pairs show their
 * own, and the least that is believed of them. A sampled program's trials are long, and steadier.
 */
static const double first_noise = 0.05, first_sampled_noise = 0.025, least_noise = 0.001;
/* Likewise for a phase's share in one baseline, at a share of a half. */
static const double first_share_noise = 0.025;
/* What those assumptions weigh, and what the study's noise weighs in a phase's and that in a
 * point's, in degrees of freedom. */
static const double first_freedom = 2, study_freedom = 16, pooled_freedom = 4;
/* Delays imitate a speedup only so well. The standard deviation of their error at half speed has a
 * fixed part, with hooks or with samples, and a part of the time that a thread takes to wake, which
 * a real speedup changes. */
static const double hook_error = 0.002, sampling_error = 0.005, waking_error = 0.3;
/* A point with fewer pairs may owe its spread to one stall, which says little of the next pair. */
enum { SETTLED_PAIRS = 10 };

/* Makes a normal interval as wide as Student's. */
static double widened(double variance, double freedom) {
    return variance * pow(student(freedom) / student(INFINITY), 2);
}

/* A ratio of sums follows a pair that has most of the time, so the residuals hide its noise. */
static bool has_lone_pair(const Cell *cell) {
    double longest = 0, total = 0;
    for (size_t i = 0; i < cell->pairs; i++) {
        longest = fmax(longest, cell->series[TIME_BEFORE][i]);
        total += cell->series[TIME_BEFORE][i];
    }
    return longest >= 0.75 * total;
}

static void summarize(Cell *cell) {
    if (cell->summarized == cell->pairs)
        return;
    cell->excess =
        trimmed_saving(cell->series[TIME_BEFORE], cell->series[UNEXPLAINED], cell->pairs);
    cell->lone = has_lone_pair(cell);
    cell->summarized = cell->pairs;
}

static double own_noise(const Cell *cell) {
    return fmax(cell->excess.variance * (double)cell->pairs, least_noise * least_noise);
}

/* The variance of a typical pair of these phases, drawn towards `assumed`. A geometric mean, so
 * that one stalled point does not decide it; the logarithm of a variance with f degrees of freedom
 * is about 1/f + 1/(3 f^2) too low. */
static double pooled_noise(const causal_study *study, PhaseSet phases, double assumed,
                           double weight) {
    double sum = weight * log(assumed);
    for (int phase = 0; phase < study->profiler->phase_count; phase++)
        for (int step = 1; set_holds(phases, phase) && step < CAUSAL_SPEEDUPS; step++) {
            const Cell *cell = cell_at(study, phase, step);
            double freedom = cell->excess.freedom;
            if (freedom > 0)
                sum += freedom * log(own_noise(cell)) + 1 + 1 / (3 * freedom);
            weight += freedom;
        }
    return exp(sum / weight);
}

static double cell_noise(const Cell *cell, double pooled) {
    double freedom = cell->excess.freedom + pooled_freedom;
    return widened((pooled_freedom * pooled + cell->excess.freedom * own_noise(cell)) / freedom,
                   freedom);
}

static double first_variance(const causal_study *study) {
    return pow(study->sampled ? first_sampled_noise : first_noise, 2);
}

/* A lone pair may be a stall, so it is taken to be as uncertain as it is surprising. A stall is a
 * smaller part of a sampled program's long trials. */
static Observation observation_of(const causal_study *study, const Cell *cell, double pooled) {
    double value = cell->excess.value;
    if (!cell->pairs || isnan(value))
        return (Observation){0, INFINITY};
    if (cell->lone)
        return (Observation){value, fmax(pooled, first_variance(study)) +
                                        pow(study->sampled ? value / 5 : value, 2)};
    return (Observation){value, cell_noise(cell, pooled) / (double)cell->pairs};
}

/* A ratio estimator over the baselines. */
static void fit_naive_line(const causal_study *study, const Sums *sums, Fit *fit) {
    double count = (double)study->baselines, mean = study->baseline_seconds / count;
    double slope = fit->slope = sums->x / study->baseline_seconds;
    double squares =
        sums->x_squared - 2 * slope * sums->x_seconds + slope * slope * study->squared_seconds;
    double assumed = first_share_noise * first_share_noise * 4 * fmax(slope * (1 - slope), 0);
    double freedom = count - 1 + first_freedom;
    fit->slope_variance = (fmax(squares, 0) / (mean * mean) + first_freedom * assumed) / freedom;
    fit->slope_variance = widened(fit->slope_variance, freedom + pooled_freedom) / count;
}

/* The true slope lies between 0, if nothing waits for the phase, and all of its time on the wall
 * clock, if everything does. That is what keeps a tiny phase's interval tiny without any pair. */
static double slope_spread(const causal_study *study, int phase, double naive) {
    double steepest = fmin(study->worked[slot_of(phase)] / study->baseline_seconds, 1);
    return 0.75 * fmax(naive, steepest - naive);
}

static void fit_phase(causal_study *study, int phase, double study_noise) {
    double pooled = pooled_noise(study, 1U << slot_of(phase), study_noise, study_freedom);
    Fit *fit = &study->fits[phase];
    fit_naive_line(study, &study->naive[phase], fit);
    Observation observations[CAUSAL_SPEEDUPS];
    for (int step = 0; step < CAUSAL_SPEEDUPS; step++) {
        const Cell *cell = cell_at(study, phase, step);
        observations[step] = observation_of(study, cell, pooled);
        fit->noise[step] = cell->pairs < SETTLED_PAIRS ? pooled : cell_noise(cell, pooled);
    }
    double spread = slope_spread(study, phase, fit->slope);
    fit->excess = curve_fit(observations, spread);
    double error = hypot(study->sampled ? sampling_error : hook_error,
                         waking_error * study->waking_seconds / study->baseline_seconds);
    fit->bias_variance = pow(fmin(error, spread / 2), 2);
}

void study_fit(causal_study *study) {
    if (!study->baselines)
        return;
    for (int phase = 0; phase < study->profiler->phase_count; phase++)
        for (int step = 1; step < CAUSAL_SPEEDUPS; step++)
            summarize(&study->cells[phase][step]);
    double noise = pooled_noise(study, ALL_PHASES, first_variance(study), first_freedom);
    for (int phase = 0; phase < study->profiler->phase_count; phase++)
        fit_phase(study, phase, noise);
    study->fitted_pairs = study->pairs;
    plan_restart(study);
}

/* A fit takes about as long as a short pair, so fits grow rarer. */
void study_refresh(causal_study *study) {
    if (study->pairs > study->fitted_pairs + study->fitted_pairs / 12)
        study_fit(study);
}
