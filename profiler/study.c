/* Running a study: rounds of pairs, one for each phase and speedup, in random order. */
#include "study.h"

#include <math.h>
#include <stdlib.h>

/* When watching free-running threads: a trial's length, and the units that are let pass first so
 * that no thread is still in the last experiment. */
static const double watched_seconds = 0.004;
enum { LEAST_WATCHED_UNITS = 5, SETTLING_UNITS = 2 };

causal_study *causal_study_create(causal_profiler *profiler, causal_work *work, void *context) {
    causal_study *study = profiler ? calloc(1, sizeof *study) : NULL;
    if (!study)
        return NULL;
    study->profiler = profiler;
    study->work = work;
    study->context = context;
    uint64_t seed = causal_now();
    for (int i = 0; i < 3; i++)
        study->random[i] = (unsigned short)(seed >> 16 * i);
    return study;
}

void causal_study_destroy(causal_study *study) {
    for (int cell = 0; study && cell < MOST_CELLS; cell++)
        for (int series = 0; series < SERIES_COUNT; series++)
            free(study->cells[cell].series[series]);
    free(study);
}

static uint64_t watched_units(const causal_study *study) {
    double rate = study->pairs ? (double)study->baseline_units / study->baseline_seconds : 0;
    return (uint64_t)fmax(LEAST_WATCHED_UNITS, rate * watched_seconds);
}

static bool run_trial(causal_study *study, int phase, double speedup, int turn,
                      causal_trial *trial) {
    causal_profiler *profiler = study->profiler;
    causal_begin(profiler, phase, speedup);
    bool going = study->work ? study->work(study->context, turn)
                             : window_await(&profiler->window, SETTLING_UNITS, study->deadline);
    if (going && !study->work) {
        trial_restart(profiler);
        going = window_await(&profiler->window, watched_units(study) + 1, study->deadline);
    }
    causal_end(profiler, trial);
    return going;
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

/* Free-running threads are caught in mid-phase, so their work is known too roughly to correct by.
 */
static bool record_pair(causal_study *study, int index, const causal_trial *baseline,
                        const causal_trial *experiment) {
    const causal_trial untimed = {.units = baseline->units};
    const double values[SERIES_COUNT] = {
        baseline->seconds, causal_predict(study->work ? baseline : &untimed, experiment),
        virtual_work(baseline, experiment), virtual_work(experiment, experiment)};
    study->worked[slot_of(CAUSAL_OTHER)] += baseline->other;
    for (int phase = 0; phase < study->profiler->phase_count; phase++)
        study->worked[slot_of(phase)] += baseline->worked[phase];
    study->cells[index].units += experiment->units;
    study->baseline_seconds += baseline->seconds;
    study->baseline_units += baseline->units;
    study->pairs++;
    return append(&study->cells[index], values);
}

static int next_cell(causal_study *study) {
    if (!study->left_in_round)
        for (; study->left_in_round < study->profiler->phase_count * CAUSAL_SPEEDUPS;
             study->left_in_round++)
            study->round[study->left_in_round] = study->left_in_round;
    int *drawn = &study->round[(int)(erand48(study->random) * study->left_in_round)], cell = *drawn;
    *drawn = study->round[--study->left_in_round];
    return cell;
}

static bool run_pair(causal_study *study) {
    int cell = next_cell(study), experiment = erand48(study->random) < 0.5;
    causal_trial trials[2];
    for (int turn = 0; turn < 2; turn++)
        if (!run_trial(study, cell / CAUSAL_SPEEDUPS,
                       turn == experiment ? speedup_at(cell % CAUSAL_SPEEDUPS) : 0, turn,
                       &trials[turn]))
            return !study->work; /* watching only ran out of time */
    if (!(trials[0].seconds > 0 && trials[1].seconds > 0))
        return true;
    return record_pair(study, cell, &trials[!experiment], &trials[experiment]);
}

bool causal_study_run(causal_study *study, double seconds) {
    uint64_t start = causal_now();
    study->deadline = start + (uint64_t)(fmin(fmax(seconds, 0), 1e9) * 1e9);
    bool going = true;
    while (going && causal_now() < study->deadline)
        going = run_pair(study);
    study->seconds += (double)(causal_now() - start) * 1e-9;
    return going;
}
