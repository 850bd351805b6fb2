/* Summaries of noisy timings. */
#pragma once

#include "base/clock.h"
#include "base/random.h"
#include <causal.h>
#include <lineal/lineal.h>
#include <math.h>

enum { MOST_GROUPS = 5 };

/* The median, and the order statistics that hold it with 95% confidence whatever the distribution.
 * With fewer than six samples these are the extremes, which give less. Sorts the samples. */
lineal_estimate median_of(double *samples, size_t count);

/* The share of time saved over pairs of timings, as causal_saving gives it. */
lineal_estimate paired_saving(const double *before, const double *after, size_t pairs);
lineal_estimate estimate_of(causal_estimate estimate);

/* The same where the saving drifts along the pairs, each of which did some `units` of work, and
 * `units_left` more are to come. Those are taken to be like the last, and the interval is widened
 * by how far the saving has drifted. */
lineal_estimate drifting_saving(const double *before, const double *after, const double *units,
                                size_t pairs, double units_left);

/* Of 1 to MOST_GROUPS samples, with Student's interval, which is NaN for one. */
lineal_estimate mean_of(const double *samples, size_t count);

double geometric_mean(const double *samples, size_t count);

/* Of the geometric means of two sets of up to MOST_GROUPS, with Welch's interval on the cautious
 * number of degrees of freedom. It is NaN unless both have several. */
lineal_estimate ratio_of_means(const double *before, size_t before_count, const double *after,
                               size_t after_count);

/* Whether `ratio` times the threads earn their cost: each doubling must save a quarter of the time.
 */
static inline bool are_worth_more(double speedup, double ratio) {
    return speedup >= pow(4.0 / 3, log2(ratio));
}

/* Fills `order` with 0 to count - 1, shuffled. */
void shuffle(size_t *order, size_t count, Random *random);
