/* What a study shows. */
#include "study.h"

#include <math.h>

/* In shares of the whole time. */
static const double least_real_saving = 0.01;

size_t causal_study_samples(const causal_study *study, int phase, int step, const double **before,
                            const double **after) {
    static const Cell none;
    const Cell *cell = is_point(study, phase, step) ? cell_at(study, phase, step) : &none;
    if (before)
        *before = cell->series[TIME_BEFORE];
    if (after)
        *after = cell->series[TIME_AFTER];
    return cell->pairs;
}

/* As measured, since it shows whether the pairs can be trusted. Until then it is 0 by definition.
 */
static causal_estimate control_saving(const Cell *cell) {
    causal_estimate saving =
        causal_saving(cell->series[TIME_BEFORE], cell->series[TIME_AFTER], cell->pairs);
    return isnan(saving.value) ? (causal_estimate){0, 0, 0, cell->pairs} : saving;
}

causal_estimate causal_study_saving(const causal_study *study, int phase, int step) {
    if (!is_point(study, phase, step) || !study->fitted_pairs)
        return (causal_estimate){NAN, NAN, NAN, 0};
    const Cell *cell = cell_at(study, phase, step);
    if (!step)
        return control_saving(cell);
    const Fit *fit = &study->fits[phase];
    double speedup = speedup_at(step), value = fit->slope * speedup + fit->excess.mean[step];
    double variance = fit->excess.covariance[step][step] + fit->slope_variance * speedup * speedup +
                      bias_variance_at(fit, step);
    double margin = student(INFINITY) * sqrt(variance);
    return (causal_estimate){value, value - margin, value + margin, cell->pairs};
}

double causal_study_share(const causal_study *study, int phase) {
    bool known = study && family_of(study->profiler, phase) && study->all_work > 0;
    return known ? study->worked[slot_of(phase)] / study->all_work : NAN;
}

double causal_study_naive(const causal_study *study, int phase, int step) {
    return is_point(study, phase, step) ? causal_study_share(study, phase) * speedup_at(step) : NAN;
}

/* A part must also beat the time that its parent spends outside all parts. */
int limit_within(const causal_study *study, int parent) {
    const causal_profiler *profiler = study->profiler;
    double rest = parent < 0 ? 0 : causal_study_saving(study, parent, HALF_SPEED).value;
    double to_beat = least_real_saving;
    causal_estimate best = {-INFINITY, -INFINITY, -INFINITY, 0};
    int leader = -1;
    for (int phase = 0; phase < profiler->phase_count; phase++) {
        if (causal_parent(profiler, phase) != parent)
            continue;
        causal_estimate saving = causal_study_saving(study, phase, HALF_SPEED);
        rest -= saving.value;
        to_beat = fmax(to_beat, saving.value > best.value ? best.high : saving.high);
        if (saving.value > best.value) {
            best = saving;
            leader = phase;
        }
    }
    return best.low > fmax(to_beat, parent < 0 ? 0 : rest) ? leader : -1;
}

int causal_study_limit(const causal_study *study) {
    return study && has_enough_pairs(study) ? limit_within(study, CAUSAL_OTHER) : -1;
}

int causal_study_limiting_part(const causal_study *study) {
    int part = -1;
    for (int inner = causal_study_limit(study);
         inner >= 0 && (inner = limit_within(study, inner)) >= 0;)
        part = inner;
    return part;
}
