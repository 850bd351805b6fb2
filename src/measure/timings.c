/* The times of repeated runs. Noise only ever adds time, so the least that each slice took is the
 * best measure of the code. The repeats are dealt into groups that each give such a quiet time, and
 * their spread gives the interval. */
#include "measure/timings.h"

#include "base/common.h"
#include "measure/loads.h"
#include <math.h>

static double probe_clock(void) {
    enum { TRIES = 3, STEPS = 8192 };
    uint64_t least = UINT64_MAX;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        uint64_t start = monotonic_now();
        compute_chain(STEPS);
        uint64_t elapsed = monotonic_now() - start;
        least = MIN(least, elapsed);
    }
    return (double)least * 1e-9;
}

static double probe_crowding(void) {
    enum { WORDS = 1024, PASSES = 64 };
    volatile uint64_t words[WORDS] = {0};
    uint64_t start = monotonic_now();
    for (int pass = 0; pass < PASSES; pass++)
        for (int i = 0; i < WORDS; i += 4) {
            words[i] += 1;
            words[i + 1] += 1;
            words[i + 2] += 1;
            words[i + 3] += 1;
        }
    return (double)(monotonic_now() - start) * 1e-9;
}

void timings_record(Timings *timings, size_t slice, lineal_run *run) {
    const lineal_work *work = lineal_run_work(run);
    double so_far[SLICE_VALUES] = {lineal_run_progress(run)->seconds};
    for (int account = 0; account < ACCOUNT_MIGRATE; account++)
        so_far[1 + account] = account_seconds(work, account);
    for (int part = PHASE_COUNT; part < PHASE_AND_PART_COUNT; part++)
        so_far[measure_of(part)] = *phase_seconds(work, part);
    double *values = timings->seconds[timings->repeats][slice];
    for (size_t measure = 0; measure < SLICE_VALUES; measure++)
        values[measure] = so_far[measure] - timings_total(timings, timings->repeats, measure);
    values[CLOCK_PROBE] = probe_clock();
    values[CROWDING_PROBE] = probe_crowding();
}

double timings_total(const Timings *timings, size_t repeat, size_t measure) {
    double total = 0;
    for (size_t slice = 0; slice < timings->slices; slice++)
        total += timings->seconds[repeat][slice][measure];
    return total;
}

/* Fills in each group's quiet time, and returns the number of groups. */
static size_t quiet_times(const Timings *timings, size_t measure, bool by_clock, double *times) {
    const size_t groups = MIN(timings->repeats, MOST_GROUPS);
    for (size_t group = 0; group < groups; group++) {
        times[group] = 0;
        for (size_t slice = 0; slice < timings->slices; slice++) {
            size_t quietest = group;
            for (size_t repeat = group + groups; repeat < timings->repeats; repeat += groups)
                if (timings->seconds[repeat][slice][0] < timings->seconds[quietest][slice][0])
                    quietest = repeat;
            const double *values = timings->seconds[quietest][slice];
            times[group] += values[measure] / (by_clock ? values[CLOCK_PROBE] : 1);
        }
    }
    return groups;
}

double timings_quiet(const Timings *timings, size_t measure) {
    double times[MOST_GROUPS];
    return geometric_mean(times, quiet_times(timings, measure, false, times));
}

static lineal_estimate quiet_ratio(const Timings *before, const Timings *after, size_t measure,
                                   bool by_clock) {
    double a[MOST_GROUPS], b[MOST_GROUPS];
    return ratio_of_means(a, quiet_times(before, measure, by_clock, a), b,
                          quiet_times(after, measure, by_clock, b));
}

double timings_crowding(const Timings *before, const Timings *after) {
    return quiet_ratio(before, after, CROWDING_PROBE, true).value;
}

lineal_estimate timings_ratio(const Timings *before, const Timings *after, size_t measure,
                              bool same_machine) {
    lineal_estimate ratio = quiet_ratio(before, after, measure, same_machine);
    const double crowding = same_machine ? timings_crowding(before, after) : 1;
    ratio.low /= fmax(crowding, 1);
    ratio.high /= fmin(crowding, 1);
    return ratio;
}
