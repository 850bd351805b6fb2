/* From the timings of a baseline and an experiment to what the study records of a pair. */
#include "whatif.h"

#include <math.h>

/* The speeds of two functions may differ between runs by this share, by so many times the usual gap
 * among those with some share of the work, and by the samples' own noise. */
static const double speed_tolerance = 0.03, usual_gaps = 4, least_telling_share = 0.03;
static const double least_weight = 0.1, usual_weight = 0.6;

/* At the program's own pace. The first guess at a saving is the row's share of the work, or of the
 * time if that is more. Rows overlap, so what is left for `other` may be negative. */
static causal_trial trial_of(const Whatif *whatif, const Usage *usage) {
    causal_trial trial = {.units = (uint64_t)usage->units,
                          .seconds = usage->seconds / usage->factor};
    const double whole = trial.other = fmax(work_of(usage), trial.seconds);
    for (int phase = 0; phase < whatif->phase_count; phase++) {
        const int row = whatif->row_of[phase];
        trial.other -= trial.worked[phase] =
            row_of(whatif, phase)->kind == WAIT_ROW
                ? whole * fmin(waited_in(whatif, usage, row) / trial.seconds, 1)
            : whatif->process.request->self_only ? usage->self[row]
                                                 : usage->within[row];
    }
    return trial;
}

void take_shares(Whatif *whatif, const Usage *usage) {
    const causal_trial baseline = trial_of(whatif, usage);
    add_baseline(whatif->study, &baseline, NULL, 0);
    if (!whatif->study->fitted_pairs)
        study_fit(whatif->study);
}

/* How far the time follows the speed of a place's work: as far as halving its row saves, once the
 * curves are known. A little weight stays with each, since the limit may move to it. */
static double weight_of(const Whatif *whatif, int place, const Usage *baseline) {
    for (int phase = 0; whatif->retaking && phase < whatif->phase_count; phase++)
        if (whatif->row_of[phase] == place) {
            const double most = speedup_at(HALF_SPEED) * baseline->within[place] *
                                baseline->factor / baseline->seconds;
            return least_weight +
                   fmin(fmax(causal_study_saving(whatif->study, phase, HALF_SPEED).value / most, 0),
                        1);
        }
    return usual_weight;
}

/* How much longer the same work took in the experiment, as the machine's speed wanders. A place
 * that moved much further from the spared work than the others did may be a loop that waits, and is
 * left out, unless the program is known to wait for it. */
static double change_of_speed(const Whatif *whatif, int row, const Usage usage[2]) {
    const double *before = usage[0].worked, *after = usage[1].worked,
                 period = (double)whatif->slowed.period / SECOND;
    const bool waits = whatif->rows.all[row].kind == WAIT_ROW;
    const double spared = waits ? work_of(&usage[0]) : usage[0].within[row],
                 moved = (waits ? work_of(&usage[1]) : usage[1].within[row]) / spared;
    double gaps[SPINNING], sorted[SPINNING] = {0}, kept = 0, weighed_before = 0, weighed_after = 0;
    size_t count = 0;
    for (int place = 0; place < SPINNING; place++) {
        gaps[place] = fabs(after[place] / before[place] - moved);
        if (before[place] > least_telling_share * work_of(usage) && isfinite(gaps[place]))
            sorted[count++] = gaps[place];
    }
    const double usual = count ? lower_median(sorted, count) : 0;
    for (int place = 0; place < SPINNING; place++) {
        const double weight = weight_of(whatif, place, usage),
                     noise = sqrt(period / before[place] + period / spared);
        if (weight > usual_weight || gaps[place] < speed_tolerance + usual_gaps * usual + noise) {
            kept += before[place];
            weighed_before += weight * before[place];
            weighed_after += weight * after[place];
        }
    }
    return !whatif->units && kept > work_of(usage) / 2 && weighed_after > 0
               ? weighed_after / weighed_before
               : 1;
}

static bool add_to_study(Whatif *whatif, Point point, const Usage usage[2]) {
    const double speedup = speedup_at(point.step),
                 speed = change_of_speed(whatif, whatif->row_of[point.phase], usage),
                 computing = fmin(fmin(usage[1].busy / usage[1].seconds, 1), whatif->sensitivity);
    causal_trial baseline = trial_of(whatif, &usage[0]), experiment = trial_of(whatif, &usage[1]);
    experiment.phase = point.phase;
    experiment.speedup = speedup;
    experiment.seconds *= (1 + computing * (1 / speed - 1)) / (1 - speedup);
    return add_pair(whatif->study, point, &baseline, &experiment, 1);
}

bool take_pair(Whatif *whatif, Point point, const Usage usage[2]) {
    if (point.step) {
        usage_add(&whatif->spared[point.phase][0], &usage[0], 1);
        usage_add(&whatif->spared[point.phase][1], &usage[1], 1);
    }
    APPEND(whatif->pairs, (TimedPair){point, {usage[0], usage[1]}});
    return (!whatif->pairs.starved && add_to_study(whatif, point, usage)) ||
           process_fail(&whatif->process, "out of memory");
}

void retake_pairs(Whatif *whatif) {
    study_fit(whatif->study);
    whatif->retaking = true;
    forget_pairs(whatif->study);
    EACH_ITEM (pair, whatif->pairs)
        if (!add_to_study(whatif, pair->point, pair->usage))
            process_fail(&whatif->process, "out of memory");
    study_fit(whatif->study);
}
