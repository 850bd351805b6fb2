/* Reasons to doubt a study. */
#include "study.h"

#include <math.h>

/* In shares of the whole time. */
static const double loose_half_width = 0.05;
/* Work that speeds up under delays was competing for something. Work that slows has only lost its
 * caches, which the correction handles well, so more of that is tolerated. */
static const double tolerated_quickening = 0.02, tolerated_slowing = 0.15;
enum { LEAST_DRIFT_PAIRS = 10 };

static bool too_short(const causal_study *study) {
    double widest = 0;
    for (int phase = 0; phase < study->profiler->phase_count; phase++) {
        causal_estimate saving = causal_study_saving(study, phase, HALF_SPEED);
        widest = fmax(widest, saving.high - saving.value);
    }
    return !has_enough_pairs(study) || widest > fmax(loose_half_width, study->aim);
}

/* Pools the speedups from half speed up, where the delays are longest. 0 if it is tolerable. */
static double drift_of(const causal_study *study, int phase) {
    double drift = 0, variance = 0, pairs = 0;
    for (int step = HALF_SPEED; step < CAUSAL_SPEEDUPS; step++) {
        const Cell *cell = cell_at(study, phase, step);
        if (cell->pairs < LEAST_DRIFT_PAIRS)
            continue;
        causal_estimate moved =
            causal_saving(cell->series[WORK_EXPECTED], cell->series[WORK_FOUND], cell->pairs);
        drift += moved.value * (double)cell->pairs;
        variance += pow((moved.high - moved.value) * (double)cell->pairs, 2);
        pairs += (double)cell->pairs;
    }
    double tolerated = drift > 0 ? tolerated_quickening : tolerated_slowing;
    return fabs(drift) - sqrt(variance) > tolerated * pairs ? drift / pairs : 0;
}

bool causal_study_doubt(const causal_study *study, int index, causal_doubt *doubt) {
    if (!study || !doubt || index < 0)
        return false;
    const causal_profiler *profiler = study->profiler;
    causal_doubt all[CAUSAL_MAX_PHASES + 3];
    int count = 0;
    const int running = running_threads(profiler);
    if (running > profiler->cpus)
        all[count++] = (causal_doubt){CAUSAL_OVERSUBSCRIBED, -1, (double)running / profiler->cpus};
    if (too_short(study))
        all[count++] = (causal_doubt){CAUSAL_TOO_SHORT, -1, causal_study_needs(study)};
    if (study->misaligned)
        all[count++] = (causal_doubt){CAUSAL_TURNS_DIFFER, -1, 0};
    for (int phase = 0; !study->sampled && phase < profiler->phase_count; phase++) {
        all[count] = (causal_doubt){CAUSAL_WORK_MOVED, phase, drift_of(study, phase)};
        count += all[count].amount != 0;
    }
    if (index < count)
        *doubt = all[index];
    return index < count;
}

bool causal_study_warning(const causal_study *study, int index, char *text, size_t size) {
    causal_doubt doubt;
    if ((!text && size) || !causal_study_doubt(study, index, &doubt))
        return false;
    const causal_profiler *profiler = study->profiler;
    switch (doubt.kind) {
    case CAUSAL_OVERSUBSCRIBED:
        snprintf(text, size,
                 "Oversubscribed: %d threads share %d CPU%s, so a delay in one holds up others and "
                 "the curves cannot be trusted.",
                 running_threads(profiler), profiler->cpus, profiler->cpus == 1 ? "" : "s");
        break;
    case CAUSAL_TOO_SHORT:
        snprintf(text, size, "Too short: %.1f s gave %zu pair%s. It needs about %.0f s%s.",
                 study->seconds, study->pairs, study->pairs == 1 ? "" : "s",
                 fmax(ceil(doubt.amount), 1), study->pairs ? "" : " or more");
        break;
    case CAUSAL_TURNS_DIFFER:
        snprintf(text, size,
                 "Turns differ: the same work advanced by different totals, so long units are no "
                 "longer paired in pieces.");
        break;
    case CAUSAL_WORK_MOVED:
        snprintf(text, size,
                 "Phase times moved: in the experiments on %s the same work ran %.0f%% %s. The "
                 "curve is corrected for that, but a real speedup may behave differently.",
                 profiler->phase_names[doubt.phase], 100 * fabs(doubt.amount),
                 doubt.amount > 0 ? "faster, so the threads compete for memory bandwidth or a core"
                                  : "slower, so the delays cost it its caches");
    }
    return true;
}
