/* Adding baselines and pairs to a study's records. */
#include "study.h"

#include <math.h>
#include <stdlib.h>

double share_in(const causal_profiler *profiler, const causal_trial *trial, int phase) {
    double total = total_work(profiler, trial);
    return total > 0 ? trial->worked[phase] / total : 0;
}

/* Piece by piece, so that a serial piece counts for all of its time on the wall clock. */
static double naive_seconds(const causal_profiler *profiler, causal_trial rest, const Piece *pieces,
                            size_t count, int phase) {
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        const causal_trial *piece = &pieces[i].baseline;
        seconds += piece->seconds * share_in(profiler, piece, phase);
        rest.seconds -= piece->seconds;
        rest.other = fmax(rest.other - piece->other, 0);
        for (int each = 0; each < profiler->phase_count; each++)
            rest.worked[each] = fmax(rest.worked[each] - piece->worked[each], 0);
    }
    return seconds + fmax(rest.seconds, 0) * share_in(profiler, &rest, phase);
}

void add_baseline(causal_study *study, const causal_trial *baseline, const Piece *pieces,
                  size_t count) {
    const causal_profiler *profiler = study->profiler;
    study->worked[slot_of(CAUSAL_OTHER)] += baseline->other;
    for (int phase = 0; phase < profiler->phase_count; phase++) {
        double naive = naive_seconds(profiler, *baseline, pieces, count, phase);
        study->worked[slot_of(phase)] += baseline->worked[phase];
        study->naive[phase].x += naive;
        study->naive[phase].x_squared += naive * naive;
        study->naive[phase].x_seconds += naive * baseline->seconds;
    }
    study->all_work += total_work(profiler, baseline);
    study->baseline_seconds += baseline->seconds;
    study->squared_seconds += baseline->seconds * baseline->seconds;
    study->baseline_units += baseline->units;
    study->baselines++;
}

static bool append(Cell *cell, const double values[SERIES_COUNT]) {
    size_t capacity = cell->pairs < cell->capacity ? cell->capacity : 2 * cell->capacity + 64;
    for (int series = 0; series < SERIES_COUNT; series++) {
        double *grown = reallocarray(cell->series[series], capacity, sizeof *grown);
        if (!grown)
            return false;
        grown[cell->pairs] = values[series];
        cell->series[series] = grown;
    }
    cell->capacity = capacity;
    cell->pairs++;
    return true;
}

void forget_pairs(causal_study *study) {
    for (int phase = 0; phase < CAUSAL_MAX_PHASES; phase++)
        for (Cell *cell = study->cells[phase]; cell < study->cells[phase] + CAUSAL_SPEEDUPS; cell++)
            cell->units = cell->summarized = cell->pairs = 0;
    study->pairs = 0;
    study->cost = 0;
}

/* Free-running threads are caught in mid-phase, so their work is known too roughly to correct by.
 */
bool add_pair(causal_study *study, Point point, const causal_trial *baseline,
              const causal_trial *experiment, double extent) {
    const causal_profiler *profiler = study->profiler;
    const causal_trial untimed = {.units = baseline->units};
    double before = baseline->seconds;
    double after = causal_predict_seconds(profiler, study->work ? baseline : &untimed, experiment);
    double naive = before * share_in(profiler, baseline, point.phase) * experiment->speedup;
    const double values[SERIES_COUNT] = {before, after, before - extent * (before - after - naive),
                                         virtual_work(profiler, baseline, experiment),
                                         virtual_work(profiler, experiment, experiment)};
    Cell *cell = (Cell *)cell_at(study, point.phase, point.step);
    if (!append(cell, values))
        return false;
    cell->units += experiment->units;
    study->pairs++;
    study->cost += pair_cost(study, point);
    return true;
}
