/* Summaries of noisy timings. */
#include "measure/statistics.h"

#include "base/common.h"
#include "base/number.h"
#include <math.h>
#include <stdlib.h>

/* Student's t at 97.5%, by the number of samples. */
static const double student[MOST_GROUPS + 1] = {NAN, NAN, 12.71, 4.30, 3.18, 2.78};

/* The most samples that can be left off each end: P(Binomial(count, 1/2) <= trimmed) <= 2.5%. */
static size_t trimmable(size_t count) {
    double log_chance = -(double)count * M_LN2, tail = exp(log_chance);
    for (size_t trimmed = 0;; trimmed++) {
        log_chance += log((double)(count - trimmed) / (double)(trimmed + 1));
        tail += exp(log_chance);
        if (tail > 0.025)
            return trimmed;
    }
}

lineal_estimate median_of(double *samples, size_t count) {
    if (!count)
        return (lineal_estimate){NAN, NAN, NAN};
    qsort(samples, count, sizeof *samples, number_compare);
    size_t trimmed = trimmable(count);
    return (lineal_estimate){(samples[(count - 1) / 2] + samples[count / 2]) / 2, samples[trimmed],
                             samples[count - 1 - trimmed], count};
}

lineal_estimate estimate_of(causal_estimate estimate) {
    return (lineal_estimate){estimate.value, estimate.low, estimate.high, estimate.pairs};
}

lineal_estimate paired_saving(const double *before, const double *after, size_t pairs) {
    return estimate_of(causal_saving(before, after, pairs));
}

static double sum_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

/* A stratified estimate: trimming over all pairs would take the two ends of a drift for noise. */
lineal_estimate drifting_saving(const double *before, const double *after, const double *units,
                                size_t pairs, double units_left) {
    enum { MOST_STRATA = 6, LEAST_PAIRS = 8 };
    const double least_drift = 0.05; /* a steady saving so far is no promise for what comes */
    const size_t strata = MAX(MIN(pairs / LEAST_PAIRS, MOST_STRATA), 1);
    double total = 0, saved = 0, variance = 0, unseen = 0, values[MOST_STRATA];
    for (size_t stratum = 0; stratum < strata; stratum++) {
        const size_t first = stratum * pairs / strata,
                     count = (stratum + 1) * pairs / strata - first;
        const lineal_estimate saving = paired_saving(before + first, after + first, count);
        const double seen = sum_of(before + first, count);
        unseen = stratum + 1 == strata ? seen * units_left / sum_of(units + first, count) : 0;
        values[stratum] = saving.value;
        total += seen + unseen;
        saved += (seen + unseen) * saving.value;
        variance += pow((seen + unseen) * (saving.high - saving.value), 2);
    }
    const double drift = fmax(fabs(values[strata - 1] - values[(strata - 1) / 2]), least_drift);
    const double value = saved / total, margin = (sqrt(variance) + unseen * drift) / total;
    return (lineal_estimate){value, value - margin, value + margin, pairs};
}

lineal_estimate mean_of(const double *samples, size_t count) {
    const double mean = sum_of(samples, count) / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (samples[i] - mean) * (samples[i] - mean);
    const double margin = student[count] * sqrt(squares / (double)((count - 1) * count));
    return (lineal_estimate){mean, mean - margin, mean + margin, count};
}

double geometric_mean(const double *samples, size_t count) {
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += log(samples[i]) / (double)count;
    return exp(mean);
}

/* Of the mean logarithm. */
static double log_variance(const double *samples, size_t count) {
    double variance = 0;
    for (size_t i = 0; i < count; i++)
        variance += pow(log(samples[i] / geometric_mean(samples, count)), 2);
    return variance / (double)((count - 1) * count);
}

lineal_estimate ratio_of_means(const double *before, size_t before_count, const double *after,
                               size_t after_count) {
    const size_t fewest = MIN(before_count, after_count);
    const double ratio = geometric_mean(after, after_count) / geometric_mean(before, before_count);
    const double margin = student[fewest] * sqrt(log_variance(before, before_count) +
                                                 log_variance(after, after_count));
    return (lineal_estimate){ratio, ratio / exp(margin), ratio * exp(margin), fewest};
}

void shuffle(size_t *order, size_t count, Random *random) {
    for (size_t i = 0; i < count; i++) {
        size_t other = random_below(random, i + 1);
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}
