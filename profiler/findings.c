/* What a study shows, and reasons to doubt it. */
#include "study.h"

#include <math.h>

/* In shares of the whole time. */
static const double wanted_half_width = 0.02, loose_half_width = 0.05;
/* Work that speeds up under delays was competing for something. Work that slows has only lost its
 * caches, which the correction handles well, so more of that is tolerated. */
static const double tolerated_quickening = 0.02, tolerated_slowing = 0.15;
static const double least_real_saving = 0.01;
enum { WANTED_PAIRS = 5 };

size_t causal_study_samples(const causal_study *study, int phase, int step, const double **before,
                            const double **after) {
    *before = *after = NULL;
    if (phase < 0 || phase >= study->profiler->phase_count || step < 0 || step >= CAUSAL_SPEEDUPS)
        return 0;
    const Cell *cell = cell_at(study, phase, step);
    *before = cell->series[TIME_BEFORE];
    *after = cell->series[TIME_AFTER];
    return cell->pairs;
}

causal_estimate causal_study_saving(const causal_study *study, int phase, int step) {
    const double *before, *after;
    size_t pairs = causal_study_samples(study, phase, step, &before, &after);
    return causal_saving(before, after, pairs);
}

double causal_study_share(const causal_study *study, int phase) {
    double total = 0;
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        total += study->worked[slot];
    bool known = phase >= CAUSAL_WAIT && phase < study->profiler->phase_count;
    return known && total > 0 ? study->worked[slot_of(phase)] / total : NAN;
}

int causal_study_limit(const causal_study *study) {
    for (int phase = 0; phase < study->profiler->phase_count; phase++) {
        double least = causal_study_saving(study, phase, HALF_SPEED).low;
        bool ahead = least > least_real_saving;
        for (int other = 0; ahead && other < study->profiler->phase_count; other++)
            ahead = other == phase || least > causal_study_saving(study, other, HALF_SPEED).high;
        if (ahead)
            return phase;
    }
    return -1;
}

static double widest_half_width(const causal_study *study) {
    double widest = 0;
    for (int phase = 0; phase < study->profiler->phase_count; phase++) {
        causal_estimate saving = causal_study_saving(study, phase, HALF_SPEED);
        widest = fmax(widest, saving.high - saving.value);
    }
    return widest;
}

static double rounds_done(const causal_study *study) {
    return (double)study->pairs / (study->profiler->phase_count * CAUSAL_SPEEDUPS);
}

/* With few pairs an interval says little about the noise, so only the missing rounds count. */
double causal_study_needs(const causal_study *study) {
    double rounds =
        study->pairs ? rounds_done(study) : 1.0 / (study->profiler->phase_count * CAUSAL_SPEEDUPS);
    if (rounds < WANTED_PAIRS)
        return study->seconds * 2 * WANTED_PAIRS / rounds;
    return study->seconds *
           fmax(pow(widest_half_width(study) / wanted_half_width, 2), WANTED_PAIRS / rounds);
}

static bool warn_of_crowding(const causal_study *study, char *text, size_t size) {
    if (study->profiler->thread_count <= study->profiler->cpus)
        return false;
    snprintf(text, size,
             "Oversubscribed: %d threads share %d CPU%s, so a delay in one holds up others and the "
             "curves cannot be trusted.",
             study->profiler->thread_count, study->profiler->cpus,
             study->profiler->cpus == 1 ? "" : "s");
    return true;
}

static bool warn_of_haste(const causal_study *study, char *text, size_t size) {
    if (rounds_done(study) >= WANTED_PAIRS && widest_half_width(study) <= loose_half_width)
        return false;
    snprintf(text, size,
             "Too short: %.1f s gave %.1f pairs for each point. It needs about %.0f s%s.",
             study->seconds, rounds_done(study), ceil(causal_study_needs(study)),
             study->pairs ? "" : " or more");
    return true;
}

/* Pools the speedups from half speed up, where the delays are longest. */
static bool warn_of_drift(const causal_study *study, int phase, char *text, size_t size) {
    double drift = 0, variance = 0;
    const int steps = CAUSAL_SPEEDUPS - HALF_SPEED;
    for (int step = HALF_SPEED; step < CAUSAL_SPEEDUPS; step++) {
        const Cell *cell = cell_at(study, phase, step);
        causal_estimate moved =
            causal_saving(cell->series[WORK_EXPECTED], cell->series[WORK_FOUND], cell->pairs);
        drift += moved.value / steps;
        variance += pow((moved.high - moved.value) / steps, 2);
    }
    if (!(fabs(drift) - sqrt(variance) > (drift > 0 ? tolerated_quickening : tolerated_slowing)))
        return false;
    snprintf(
        text, size,
        "Phase times moved: in the experiments on %s the same work ran %.0f%% %s. The curve is "
        "corrected for that, but a real speedup may behave differently.",
        study->profiler->phase_names[phase], 100 * fabs(drift),
        drift > 0 ? "faster, so the threads compete for memory bandwidth or a core"
                  : "slower, so the delays cost it its caches");
    return true;
}

bool causal_study_warning(const causal_study *study, int index, char *text, size_t size) {
    if (warn_of_crowding(study, text, size) && !index--)
        return true;
    if (warn_of_haste(study, text, size) && !index--)
        return true;
    for (int phase = 0; phase < study->profiler->phase_count; phase++)
        if (warn_of_drift(study, phase, text, size) && !index--)
            return true;
    return false;
}
