/* The time saved over pairs of timings: a trimmed ratio of sums, with Yuen's interval. Sums weigh
 * each pair by its length, as a whole run does, and trimming keeps a stalled pair from deciding. */
#include "profiler.h"

#include <math.h>
#include <stdlib.h>

enum { TRIMMED_ONE_IN = 5, LEAST_PAIRS = 3 };

typedef struct {
    double ratio, before;
} Pair;

static int compare_ratios(const void *a, const void *b) {
    double left = ((const Pair *)a)->ratio, right = ((const Pair *)b)->ratio;
    return (left > right) - (left < right);
}

/* Of the residuals, with each trimmed pair pulled in to the nearest kept ratio. */
static double sum_of_squares(const Pair *pairs, size_t count, size_t trimmed, double ratio) {
    double lowest = pairs[trimmed].ratio, highest = pairs[count - 1 - trimmed].ratio;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        /* A low ratio means that the first timing stalled, so its length is not the pair's. */
        double length = pairs[i].before * (pairs[i].ratio < lowest ? pairs[i].ratio / lowest : 1);
        double residual = length * (fmin(fmax(pairs[i].ratio, lowest), highest) - ratio);
        sum += residual;
        squares += residual * residual;
    }
    return fmax(squares - sum * sum / (double)count, 0);
}

Trimmed trimmed_saving(const double *before, const double *after, size_t count) {
    Pair *pairs = calloc(count, sizeof *pairs);
    if (!pairs)
        return (Trimmed){NAN, NAN, 0};
    for (size_t i = 0; i < count; i++)
        pairs[i] = (Pair){before[i] > 0 ? after[i] / before[i] : 1, before[i]};
    qsort(pairs, count, sizeof *pairs, compare_ratios);

    size_t trimmed = count / TRIMMED_ONE_IN;
    double kept = (double)(count - 2 * trimmed), total_before = 0, total_after = 0;
    for (size_t i = trimmed; i < count - trimmed; i++) {
        total_before += pairs[i].before;
        total_after += pairs[i].before * pairs[i].ratio;
    }
    double ratio = total_after / total_before;
    double squares = sum_of_squares(pairs, count, trimmed, ratio);
    free(pairs);
    return (Trimmed){1 - ratio, squares * kept / fmax(kept - 1, 1) / (total_before * total_before),
                     kept - 1};
}

causal_estimate causal_saving(const double *before, const double *after, size_t count) {
    if (!before || !after || count < LEAST_PAIRS)
        return (causal_estimate){NAN, NAN, NAN, count};
    Trimmed saving = trimmed_saving(before, after, count);
    double margin = student(saving.freedom) * sqrt(saving.variance);
    return (causal_estimate){saving.value, saving.value - margin, saving.value + margin, count};
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double lower_median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return values[(count - 1) / 2];
}
