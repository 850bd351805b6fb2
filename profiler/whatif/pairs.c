/* From the timings of a baseline and an experiment to what the study records of a pair. */
#include "whatif.h"

#include <math.h>

/* The speeds of two functions may differ between runs by this share, by so many times the usual gap
 * among those with some share of the work, and by the samples' own noise. */
static const double speed_tolerance = 0.03, usual_gaps = 4, least_telling_share = 0.03;

static double busy_cpus(const Usage *usage) {
    return usage->busy / usage->seconds;
}

static causal_trial trial_of(const Whatif *whatif, const Usage *usage, double scale) {
    causal_trial trial = {.units = (uint64_t)usage->units,
                          .seconds = scale * usage->seconds,
                          .other = work_of(usage)};
    for (int function = 0; function < whatif->functions.count; function++)
        trial.other -= trial.worked[function] = usage->worked[whatif->functions.places[function]];
    return trial;
}

static void take_baseline(causal_study *study, const causal_trial *baseline) {
    add_baseline(study, baseline, NULL, 0);
    if (!study->fitted_pairs)
        study_fit(study);
}

void take_plain(Whatif *whatif, const Usage *usage) {
    if (!(busy_cpus(usage) <= busy_cpus(&whatif->plain)))
        whatif->plain = *usage;
    const causal_trial baseline = trial_of(whatif, usage, 1);
    take_baseline(whatif->study, &baseline);
}

/* How much longer the same work took in the experiment, as the machine's speed wanders. A function
 * that moved much further from the spared one than the others did may be a loop that waits, and is
 * left out. */
static double change_of_speed(const Whatif *whatif, int spared, const Usage usage[2]) {
    const double *before = usage[0].worked, *after = usage[1].worked,
                 period = (double)whatif->periods.slowed * 1e-9;
    double gaps[SPINNING], sorted[SPINNING] = {0}, kept_before = 0, kept_after = 0;
    size_t count = 0;
    for (int place = 0; place < SPINNING; place++) {
        gaps[place] = fabs(after[place] / before[place] - after[spared] / before[spared]);
        if (before[place] > least_telling_share * work_of(usage) && isfinite(gaps[place]))
            sorted[count++] = gaps[place];
    }
    const double usual = count ? lower_median(sorted, count) : 0;
    for (int place = 0; place < SPINNING; place++)
        if (gaps[place] < speed_tolerance + usual_gaps * usual +
                              sqrt(period / before[place] + period / before[spared])) {
            kept_before += before[place];
            kept_after += after[place];
        }
    return !whatif->units && kept_before > work_of(usage) / 2 && kept_after > 0
               ? kept_after / kept_before
               : 1;
}

/* The pair is scaled to the program's own pace. What delays miss, such as a wait for the disk,
 * takes as long in both trials, so their difference is right as it is. Only the baseline is too
 * short, by as much as its CPUs are busier than without delays. */
bool take_pair(Whatif *whatif, Point point, const Usage usage[2]) {
    const Usage *plain = &whatif->plain;
    const double speedup = speedup_at(point.step),
                 scale = point.step ? (1 - speedup) / whatif->process.shared->tick_slowdown : 1,
                 reach = point.step ? busy_cpus(plain) / busy_cpus(&usage[0]) : 1,
                 speed = change_of_speed(whatif, whatif->functions.places[point.phase], usage);
    causal_trial baseline = trial_of(whatif, &usage[0], scale),
                 experiment = trial_of(whatif, &usage[1], scale);
    const double before = baseline.seconds / usage[0].units,
                 computing = fmin(busy_cpus(&usage[1]), 1),
                 saved = before -
                         experiment.seconds / usage[1].units * (1 + computing * (1 / speed - 1));
    baseline.seconds /= reach > 0 && reach < 1 ? reach : 1;
    experiment.phase = point.phase;
    experiment.speedup = speedup;
    experiment.seconds =
        (baseline.seconds / usage[0].units - saved) * usage[1].units / (1 - speedup);
    if (point.step) {
        whatif->slowed_pairs++;
        whatif->speedups += speedup;
        whatif->idle_shortfall += isfinite(reach) ? 1 - reach : 0;
        whatif->time_shortfall += 1 - before * plain->units / plain->seconds;
        whatif->waiting_excess +=
            before * usage[0].units / work_of(usage) * work_of(plain) / plain->seconds - 1;
        usage_add(&whatif->totals[point.phase][0], &usage[0], 1);
        usage_add(&whatif->totals[point.phase][1], &usage[1], 1);
    }
    take_baseline(whatif->study, &baseline);
    return add_pair(whatif->study, point, &baseline, &experiment, 1) ||
           process_fail(&whatif->process, "out of memory");
}
