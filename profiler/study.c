/* Running a study: pairs of turns, whole or in pieces, with the experiments that the plan chooses.
 */
#include "study.h"

#include <math.h>
#include <stdlib.h>

/* When watching free-running threads: a trial's length, and the units that are let pass first so
 * that no thread is still in the last experiment. */
static const double watched_seconds = 0.004;
enum { LEAST_WATCHED_UNITS = 5, SETTLING_UNITS = 2 };

/* Turns longer than this give too few pairs, and are cut into pieces if enough of those cover
 * enough of them. */
static const double long_turn_seconds = 0.025, least_covered = 0.8;
enum { LEAST_PIECES = 4 };
/* A piece serves for a phase that has at least this much of its usual share there. */
static const double least_presence = 0.1;
/* Pieces get speedups above half only while their turn is at most this many times the baseline. */
static const double most_turn_stretch = 2.5;
/* By how much the turns' totals of causal_advance may differ. */
static const double most_misalignment = 0.02;

static const double usual_aim = 0.02;

causal_study *causal_study_create(causal_profiler *profiler, causal_work *work, void *context) {
    causal_study *study = profiler ? calloc(1, sizeof *study) : NULL;
    if (!study)
        return NULL;
    study->profiler = profiler;
    study->work = work;
    study->context = context;
    study->aim = usual_aim;
    study->long_turns = true;
    pthread_mutex_init(&study->pieces.lock, NULL);
    uint64_t seed = causal_now();
    for (int i = 0; i < 3; i++)
        study->random[i] = (unsigned short)(seed >> 16 * i);
    return study;
}

void causal_study_destroy(causal_study *study) {
    if (!study)
        return;
    for (int phase = 0; phase < CAUSAL_MAX_PHASES; phase++)
        for (int step = 0; step < CAUSAL_SPEEDUPS; step++)
            for (int series = 0; series < SERIES_COUNT; series++)
                free(study->cells[phase][step].series[series]);
    pthread_mutex_destroy(&study->pieces.lock);
    free(study);
}

static uint64_t watched_units(const causal_study *study) {
    double rate = study->baselines ? (double)study->baseline_units / study->baseline_seconds : 0;
    return (uint64_t)fmax(LEAST_WATCHED_UNITS, rate * watched_seconds);
}

/* It grows only while there are no delays. */
static double waking_seconds(const causal_profiler *profiler) {
    double nanoseconds = 0;
    for (int index = 0; index < profiler->thread_count; index++)
        nanoseconds += (double)LOAD(profiler->threads[index].waking.total);
    return nanoseconds * 1e-9 / profiler->thread_count;
}

static bool run_trial(causal_study *study, Point point, int turn, causal_trial *trial) {
    causal_profiler *profiler = study->profiler;
    double waking = waking_seconds(profiler);
    causal_begin(profiler, point.phase, speedup_at(point.step));
    bool going = study->work ? study->work(study->context, turn)
                             : window_await(profiler, SETTLING_UNITS, study->deadline);
    if (going && !study->work) {
        trial_restart(profiler);
        going = window_await(profiler, watched_units(study) + 1, study->deadline);
    }
    causal_end(profiler, trial);
    study->waking_seconds += waking_seconds(profiler) - waking;
    return going;
}

static PhaseSet phases_in(const causal_study *study, const causal_trial *piece) {
    PhaseSet present = 0;
    for (int phase = 0; phase < study->profiler->phase_count; phase++)
        if (share_in(study->profiler, piece, phase) >
            least_presence * causal_study_share(study, phase))
            present |= 1U << slot_of(phase);
    return present;
}

/* In random order, so that no experiment keeps to one end of the turn. */
static void plan_pieces(causal_study *study) {
    Pieces *pieces = &study->pieces;
    Piece *order[MOST_PIECES];
    for (size_t i = 0; i < pieces->count; i++)
        order[i] = &pieces->list[i];
    double spare = 0; /* seconds */
    for (size_t left = pieces->count; left;) {
        Piece **drawn = &order[(size_t)(erand48(study->random) * (double)left)], *piece = *drawn;
        *drawn = order[--left];
        Point point = plan_next(study, phases_in(study, &piece->baseline),
                                spare > 0 ? CAUSAL_SPEEDUPS - 1 : HALF_SPEED);
        piece->experiment = (causal_trial){.phase = point.phase, .speedup = speedup_at(point.step)};
        double share = share_in(study->profiler, &piece->baseline, point.phase);
        double stretch = share + (1 - share) / (1 - piece->experiment.speedup);
        spare += piece->baseline.seconds * (most_turn_stretch - stretch);
    }
}

/* A phase's pairs come only from the pieces that hold it, and speak only for those. */
static bool add_pieces(causal_study *study, size_t finished, double turn_seconds) {
    const Pieces *pieces = &study->pieces;
    double extents[CAUSAL_MAX_PHASES] = {0};
    for (size_t i = 0; i < pieces->count; i++) {
        PhaseSet present = phases_in(study, &pieces->list[i].baseline);
        for (int phase = 0; phase < study->profiler->phase_count; phase++)
            if (set_holds(present, phase))
                extents[phase] += pieces->list[i].baseline.seconds / turn_seconds;
    }
    for (const Piece *piece = pieces->list; piece < pieces->list + finished; piece++) {
        const causal_trial *experiment = &piece->experiment;
        Point point = {experiment->phase, (int)lround(experiment->speedup * CAUSAL_SPEEDUPS)};
        if (!(experiment->seconds > 0 && experiment->other > 0))
            continue;
        /* Cuts fall in mid-task, so a piece's work matches its baseline's too roughly to show a
         * change in speed. Only how busy the threads were is kept. */
        causal_trial matched = *experiment;
        matched.other = virtual_work(study->profiler, &piece->baseline, experiment);
        matched.seconds *= matched.other / experiment->other;
        if (!add_pair(study, point, &piece->baseline, &matched,
                      point.step ? extents[point.phase] : 1))
            return false;
    }
    return true;
}

/* If the work ends within the turn, the pieces before that still count. */
static bool repeat_in_pieces(causal_study *study, const causal_trial *baseline) {
    Pieces *pieces = &study->pieces;
    plan_pieces(study);
    pieces_replay(pieces, study->profiler);
    causal_trial whole;
    bool going = run_trial(study, (Point){0, 0}, 1, &whole);
    size_t finished = pieces_end(pieces, study->profiler);
    study->misaligned = going && fabs((double)pieces->done - (double)pieces->total) >
                                     most_misalignment * (double)pieces->total;
    return (study->misaligned || add_pieces(study, finished, baseline->seconds)) && going;
}

static bool worth_cutting(const Pieces *pieces, const causal_trial *baseline) {
    double covered = 0;
    for (size_t i = 0; i < pieces->count; i++)
        covered += pieces->list[i].baseline.seconds;
    return baseline->seconds > long_turn_seconds && pieces->count >= LEAST_PIECES &&
           covered >= least_covered * baseline->seconds;
}

static void take_baseline(causal_study *study, const causal_trial *baseline, size_t pieces) {
    add_baseline(study, baseline, study->pieces.list, pieces);
    study->long_turns = baseline->seconds > long_turn_seconds;
    if (!study->fitted_pairs)
        study_fit(study);
}

/* Each of these two returns false if the work ended or memory ran out. */
static bool run_baseline_first(causal_study *study) {
    const bool cutting = study->work && study->long_turns && !study->misaligned;
    causal_trial baseline, experiment;
    if (cutting)
        pieces_cut(&study->pieces, study->profiler);
    bool going = run_trial(study, (Point){0, 0}, 0, &baseline);
    size_t pieces = cutting ? pieces_end(&study->pieces, study->profiler) : 0;
    if (!going)
        return false;
    pieces = pieces && worth_cutting(&study->pieces, &baseline) ? pieces : 0;
    if (baseline.seconds > 0)
        take_baseline(study, &baseline, pieces);
    if (pieces)
        return repeat_in_pieces(study, &baseline);
    Point point =
        study->baselines ? plan_next(study, ALL_PHASES, CAUSAL_SPEEDUPS - 1) : (Point){0, 0};
    if (!run_trial(study, point, 1, &experiment))
        return false;
    return !(baseline.seconds > 0 && experiment.seconds > 0) ||
           add_pair(study, point, &baseline, &experiment, 1);
}

static bool run_experiment_first(causal_study *study) {
    Point point = plan_next(study, ALL_PHASES, CAUSAL_SPEEDUPS - 1);
    causal_trial baseline, experiment;
    if (!run_trial(study, point, 0, &experiment) || !run_trial(study, (Point){0, 0}, 1, &baseline))
        return false;
    if (!(baseline.seconds > 0 && experiment.seconds > 0))
        return true;
    take_baseline(study, &baseline, 0);
    return add_pair(study, point, &baseline, &experiment, 1);
}

/* The order is random, so that what the first turn leaves in the caches favours neither. Long turns
 * hardly feel that, and need their baseline first to be cut by. */
static bool run_pair(causal_study *study) {
    bool baseline_first = study->long_turns || erand48(study->random) < 0.5;
    bool going = baseline_first ? run_baseline_first(study) : run_experiment_first(study);
    study_refresh(study);
    return going || (!study->work && causal_now() >= study->deadline);
}

static bool run_for(causal_study *study, double seconds, bool until_clear) {
    if (!study)
        return false;
    uint64_t start = causal_now();
    study->deadline = start + (uint64_t)(fmin(fmax(seconds, 0), 1e9) * 1e9);
    bool going = true;
    while (going && causal_now() < study->deadline && !(until_clear && causal_study_clear(study)))
        going = run_pair(study);
    study_fit(study);
    study->seconds += (double)(causal_now() - start) * 1e-9;
    return going;
}

bool causal_study_run(causal_study *study, double seconds) {
    return run_for(study, seconds, false);
}

bool causal_study_run_until_clear(causal_study *study, double seconds) {
    return run_for(study, seconds, true);
}
