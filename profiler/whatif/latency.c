/* Percentiles of latency. A baseline and an experiment read the same slow clock, so the saving is a
 * plain ratio of theirs. */
#include "latency.h"

#include <math.h>

static const double levels[PERCENTILES] = {0.5, 0.99};
/* The trials with the highest means are left out, so that a stall of the machine does not decide.
 */
enum { TRIMMED_ONE_IN = 5, MOST_TRIALS = 256 };
/* The relative error of a percentile from one trial until more show their own, how many trials that
 * guess is worth, and the least error. A few trials seldom hold the bursts that make a tail. */
static const double first_errors[PERCENTILES] = {0.15, 0.5}, first_weight = 4, least_error = 0.01;
/* In a queue, latency may fall faster than the work does. */
static const double steepest_slope = 2;

void latencies_take(Latencies *latencies, const Shared *shared, size_t count, Point experiment) {
    count = count < MOST_LATENCIES / 2 ? count : MOST_LATENCIES / 2;
    for (int point = 0; count && point < MOST_POINTS; point++) {
        Histogram trial = {point, experiment};
        double found = 0;
        for (uint64_t index = latencies->end - count;
             shared->points[point].key && index < latencies->end; index++) {
            const uint64_t entry = shared->latencies[index % MOST_LATENCIES];
            const double nanoseconds = (double)(entry & ((1ULL << POINT_SHIFT) - 1)) + 1;
            if (!entry || entry >> POINT_SHIFT != (uint64_t)point)
                continue;
            trial.bins[clamp((int64_t)(log2(nanoseconds) * BINS_TO_DOUBLE), 0, BIN_COUNT - 1)]++;
            trial.mean += (nanoseconds - trial.mean) / ++found;
        }
        if (found)
            APPEND(latencies->trials, trial);
    }
}

typedef struct {
    size_t count, kept;
    const Histogram *trials[MOST_TRIALS];
} Selection;

static int by_mean(const void *a, const void *b) {
    return ORDER((*(const Histogram *const *)a)->mean, (*(const Histogram *const *)b)->mean);
}

static Selection select_trials(const Latencies *latencies, int point, Point experiment) {
    Selection found = {0};
    EACH_ITEM (trial, latencies->trials)
        if (trial->point == point && trial->experiment.phase == experiment.phase &&
            trial->experiment.step == experiment.step && found.count < MOST_TRIALS)
            found.trials[found.count++] = trial;
    qsort(found.trials, found.count, sizeof(const Histogram *), by_mean);
    found.kept = found.count - found.count / TRIMMED_ONE_IN;
    return found;
}

/* The natural logarithm of its nanoseconds, as if trial number `but` had not been. */
static double log_percentile(const Selection *found, size_t but, int percentile) {
    double bins[BIN_COUNT] = {0}, total = 0;
    for (size_t index = 0, taken = 0; index < found->count && taken < found->kept;
         taken += index++ != but)
        for (int bin = 0; index != but && bin < BIN_COUNT; bin++) {
            bins[bin] += found->trials[index]->bins[bin];
            total += found->trials[index]->bins[bin];
        }
    double left = levels[percentile] * total;
    for (int bin = 0; bin < BIN_COUNT; left -= bins[bin++])
        if (bins[bin] >= left && bins[bin] > 0)
            return (bin + left / bins[bin]) / BINS_TO_DOUBLE * M_LN2;
    return NAN;
}

/* The variance is the jackknife's over the trials, since latencies within one depend on each other.
 */
static Observation observe(const Selection *found, int percentile) {
    const double value = log_percentile(found, SIZE_MAX, percentile), count = (double)found->count;
    double sum = 0, squares = 0;
    for (size_t index = 0; found->count > 1 && index < found->count; index++) {
        const double moved = log_percentile(found, index, percentile) - value;
        sum += moved;
        squares += moved * moved;
    }
    const double seen = (squares - sum * sum / count) * (count - 1) * (count - 1),
                 one_trial = (seen + first_weight * pow(first_errors[percentile], 2)) /
                             (count - 1 + first_weight);
    return (Observation){value, one_trial / count + least_error * least_error};
}

double latency_usual(const Latencies *latencies, int point, int percentile) {
    const Selection found = select_trials(latencies, point, (Point){-1, HALF_SPEED});
    return exp(observe(&found, percentile).value) / SECOND;
}

/* The curve is fitted to the logarithm of the ratio, so that no interval reaches past 100%. */
bool latency_curve(const Latencies *latencies, int point, int phase, int percentile,
                   causal_estimate curve[CAUSAL_SPEEDUPS]) {
    Observation observations[CAUSAL_SPEEDUPS];
    bool any = false;
    for (int step = 0; step < CAUSAL_SPEEDUPS; step++) {
        const Selection before = select_trials(latencies, point, (Point){-1, step}),
                        after = select_trials(latencies, point, (Point){phase, step});
        const Observation usual = observe(&before, percentile),
                          faster = observe(&after, percentile);
        const bool known = before.count && after.count;
        observations[step] =
            known ? (Observation){faster.value - usual.value, faster.variance + usual.variance}
                  : (Observation){0, INFINITY};
        curve[step].pairs = after.count;
        any |= known;
    }
    const Curve fitted = curve_fit(observations, steepest_slope);
    for (int step = 0; step < CAUSAL_SPEEDUPS; step++) {
        const double mean = fitted.mean[step],
                     margin = student(INFINITY) * sqrt(fmax(fitted.covariance[step][step], 0));
        curve[step] = (causal_estimate){1 - exp(mean), 1 - exp(mean + margin),
                                        1 - exp(mean - margin), curve[step].pairs};
    }
    return any;
}
