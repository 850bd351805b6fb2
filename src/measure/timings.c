/* The times of repeated runs. Noise only ever adds time, so the least that each slice took is the
 * best measure of the code. The repeats are dealt into groups that each give such a quiet time, and
 * their spread gives the interval. */
#include "measure/timings.h"

#include "base/common.h"
#include <causal.h>
#include <math.h>

enum { GROUPS = 5 };

const char *const measure_names[MEASURE_COUNT] = {"total",  "interpret", "copy",
                                                  "select", "wait",      "other"};

/* Each step waits for the last, so a busy neighbour hardly slows it. */
static double probe_clock(void) {
    enum { TRIES = 3, STEPS = 8192 };
    uint64_t least = UINT64_MAX;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        uint64_t start = causal_now();
        volatile uint64_t seed = start;
        uint64_t value = seed;
        for (int step = 0; step < STEPS; step++)
            value = value * value + 1;
        seed = value;
        uint64_t elapsed = causal_now() - start;
        least = MIN(least, elapsed);
    }
    return (double)least * 1e-9;
}

static double probe_crowding(void) {
    enum { WORDS = 1024, PASSES = 64 };
    volatile uint64_t words[WORDS] = {0};
    uint64_t start = causal_now();
    for (int pass = 0; pass < PASSES; pass++)
        for (int i = 0; i < WORDS; i += 4) {
            words[i] += 1;
            words[i + 1] += 1;
            words[i + 2] += 1;
            words[i + 3] += 1;
        }
    return (double)(causal_now() - start) * 1e-9;
}

void timings_record(Timings *timings, size_t slice, lineal_run *run) {
    timings->seconds[timings->repeats][slice][CLOCK_PROBE] = probe_clock();
    timings->seconds[timings->repeats][slice][CROWDING_PROBE] = probe_crowding();
    const lineal_work *work = lineal_run_work(run);
    const double so_far[MEASURE_COUNT] = {lineal_run_progress(run)->seconds,
                                          work->interpret,
                                          work->copy,
                                          work->select,
                                          work->wait,
                                          work->other};
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++)
        timings->seconds[timings->repeats][slice][measure] =
            so_far[measure] - timings_total(timings, timings->repeats, measure);
}

double timings_total(const Timings *timings, size_t repeat, size_t measure) {
    double total = 0;
    for (size_t slice = 0; slice < timings->slices; slice++)
        total += timings->seconds[repeat][slice][measure];
    return total;
}

static double quiet_time(const Timings *timings, size_t first, size_t groups, size_t measure,
                         bool by_clock) {
    double total = 0;
    for (size_t slice = 0; slice < timings->slices; slice++) {
        size_t quietest = first;
        for (size_t repeat = first + groups; repeat < timings->repeats; repeat += groups)
            if (timings->seconds[repeat][slice][0] < timings->seconds[quietest][slice][0])
                quietest = repeat;
        const double *values = timings->seconds[quietest][slice];
        total += values[measure] / (by_clock ? values[CLOCK_PROBE] : 1);
    }
    return total;
}

typedef struct {
    double mean, variance; /* of the mean logarithm */
    double groups;
} Summary;

static Summary summarise(const Timings *timings, size_t measure, bool by_clock) {
    size_t groups = MIN(timings->repeats, GROUPS);
    double logs[GROUPS];
    Summary summary = {.groups = (double)groups};
    for (size_t group = 0; group < groups; group++) {
        logs[group] = log(quiet_time(timings, group, groups, measure, by_clock));
        summary.mean += logs[group] / summary.groups;
    }
    for (size_t group = 0; group < groups; group++)
        summary.variance +=
            pow(logs[group] - summary.mean, 2) / (summary.groups - 1) / summary.groups;
    return summary;
}

double timings_quiet(const Timings *timings, size_t measure) {
    return exp(summarise(timings, measure, false).mean);
}

double timings_crowding(const Timings *before, const Timings *after) {
    return exp(summarise(after, CROWDING_PROBE, true).mean -
               summarise(before, CROWDING_PROBE, true).mean);
}

Estimate timings_ratio(const Timings *before, const Timings *after, size_t measure,
                       bool same_machine) {
    static const double student[GROUPS + 1] = {NAN,  NAN,  12.71,
                                               4.30, 3.18, 2.78}; /* by groups, at 97.5% */
    Summary a = summarise(before, measure, same_machine),
            b = summarise(after, measure, same_machine);
    double margin = student[(size_t)fmin(a.groups, b.groups)] * sqrt(a.variance + b.variance);
    double crowding = same_machine ? log(timings_crowding(before, after)) : 0,
           change = b.mean - a.mean;
    return (Estimate){exp(change), exp(change - margin - fmax(crowding, 0)),
                      exp(change + margin - fmin(crowding, 0))};
}
