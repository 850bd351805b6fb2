/* The pairs of a study. A baseline slows all of the program, and its experiment spares one row.
 * Both have the same samples and delays, so what those cost cancels. */
#include "whatif.h"

#include <math.h>
#include <string.h>

/* Other speedups wait until those of a half, which the verdict rests on, are known this well. */
static const double first_aim = 0.015;
/* What a pair is worth on a row that the verdict will not name. */
static const double delegating_worth = 0.25;
/* One above half is tried only if this many of its pairs would fit in the time left. */
enum { LEAST_LONG_PAIRS = 4 };
/* A trial without delays comes before one pair in this many. */
enum { PLAIN_ONE_IN = 6 };
/* The experiments that one baseline serves. */
enum { MOST_SERVED = 2, MOST_SERVED_IF_SCARCE = 4, FEW_TRIALS = 60 };
/* A study of latency tries other speedups than a half in this last share of its time. */
static const double latency_rest_share = 0.12;

static int last_affordable_step(const Whatif *whatif) {
    int step = CAUSAL_SPEEDUPS - 1;
    while (step > HALF_SPEED &&
           LEAST_LONG_PAIRS * 2 * trial_seconds(whatif, speedup_at(step)) > seconds_left(whatif))
        step--;
    return step;
}

/* Each row gets pairs in proportion to the root of its share. */
static Point next_latency_point(const Whatif *whatif) {
    const causal_study *study = whatif->study;
    const bool late = seconds_left(whatif) < latency_rest_share * whatif->process.request->seconds;
    Point point = {0, !late ? HALF_SPEED : study->pairs / 2 % 2 ? 2 : last_affordable_step(whatif)};
    double most = 0;
    for (int phase = 0; phase < whatif->phase_count; phase++) {
        const double worth = sqrt(fmax(study->fits[phase].slope, 0)) *
                             (row_of(whatif, phase)->delegates ? delegating_worth : 1) /
                             (0.1 + (double)cell_at(study, phase, point.step)->pairs);
        if (worth > most) {
            most = worth;
            point.phase = phase;
        }
    }
    return point;
}

/* At first, the row whose interval at half speed would gain most from another pair. */
static Point next_point(Whatif *whatif) {
    causal_study *study = whatif->study;
    if (has_latencies(whatif->process.shared))
        return next_latency_point(whatif);
    Point point = {-1, HALF_SPEED};
    double most = 0;
    for (int phase = 0; phase < whatif->phase_count; phase++) {
        const double variance = study->fits[phase].excess.covariance[HALF_SPEED][HALF_SPEED],
                     gain = variance / (1 + (double)cell_at(study, phase, HALF_SPEED)->pairs) *
                            (row_of(whatif, phase)->delegates ? delegating_worth : 1);
        if (student(INFINITY) * sqrt(variance) > first_aim && gain > most) {
            most = gain;
            point.phase = phase;
        }
    }
    return most > 0 ? point : plan_next(study, ALL_PHASES, last_affordable_step(whatif));
}

/* A shortened wait moves the clocks on, unless that would hurry a pace that is kept elsewhere. */
static bool time_experiment(Whatif *whatif, Point point, Usage *usage) {
    Shared *shared = whatif->process.shared;
    bool paced_elsewhere = false;
    for (int row = 0; row < whatif->rows.count; row++)
        paced_elsewhere |= whatif->rows.all[row].is_pace || whatif->rows.all[row].is_load;
    shared->skips = !paced_elsewhere || row_of(whatif, point.phase)->is_pace;
    if (!time_trial(whatif, set_of(whatif->row_of[point.phase]), speedup_at(point.step), usage))
        return false;
    latencies_take(&whatif->latencies, shared, (size_t)usage->latencies, point);
    return true;
}

/* The latest baseline, and the phases whose experiments it has served. */
typedef struct {
    Usage usage;
    int step;
    PhaseSet served;
} Baseline;

static bool renew_baseline(Whatif *whatif, Baseline *baseline, int step) {
    Usage usage;
    if (!time_baseline(whatif, speedup_at(step), &usage))
        return false;
    *baseline = (Baseline){usage, step};
    take_shares(whatif, &usage);
    return true;
}

/* A baseline serves experiments on different rows, and more of them where trials are scarce. Each
 * new one comes after its first experiment, so that a drift in speed favours neither side. */
static bool run_pair(Whatif *whatif, Baseline *baseline) {
    causal_study *study = whatif->study;
    Usage usage[2];
    if (study->pairs % PLAIN_ONE_IN == PLAIN_ONE_IN / 2 && !time_plain(whatif, &usage[1]))
        return false;
    const Point point = next_point(whatif);
    const bool scarce = whatif->process.request->seconds <
                        FEW_TRIALS * trial_seconds(whatif, speedup_at(HALF_SPEED)),
               serves = point.step == baseline->step && !set_holds(baseline->served, point.phase) &&
                        (__builtin_popcount(baseline->served) <
                         (scarce ? MOST_SERVED_IF_SCARCE : MOST_SERVED));
    if (!time_experiment(whatif, point, &usage[1]))
        return false;
    const bool goes_on = serves || renew_baseline(whatif, baseline, point.step);
    usage[0] = baseline->usage; /* at the end, an old one is better than none */
    baseline->served |= 1U << slot_of(point.phase);
    if (point.step != baseline->step || !take_pair(whatif, point, usage))
        return false;
    study_refresh(study);
    return goes_on;
}

/* The waits that make a latency's load get no experiments, since shorter ones would flood it. */
static void choose_phases(Whatif *whatif) {
    const WhatifRequest *request = whatif->process.request;
    for (int index = 0; index < whatif->rows.count && whatif->phase_count < CAUSAL_MAX_PHASES;
         index++) {
        const Row *row = &whatif->rows.all[index];
        if (row->kind != WAIT_ROW ||
            (!whatif->bounded && is_real_wait(whatif, index) && !row->is_load &&
             index != whatif->source_row && (!names_rows(request) || is_named(request, row->name))))
            whatif->row_of[whatif->phase_count++] = index;
    }
}

/* Where queues have not settled, the pairs start again with longer trials, while there is time. */
static void let_queues_settle(Whatif *whatif, Baseline *baseline) {
    if (has_latencies(whatif->process.shared) ||
        2 * seconds_left(whatif) < whatif->process.request->seconds || check_backlog(whatif).passed)
        return;
    whatif->units *= 2;
    whatif->pairs.count = 0;
    memset(whatif->spared, 0, sizeof whatif->spared);
    forget_pairs(whatif->study);
    study_fit(whatif->study);
    baseline->served = ALL_PHASES;
}

static void run_pairs(Whatif *whatif, Baseline *baseline) {
    take_shares(whatif, &baseline->usage);
    while (whatif->phase_count &&
           (has_latencies(whatif->process.shared) || !causal_study_clear(whatif->study)) &&
           run_pair(whatif, baseline))
        let_queues_settle(whatif, baseline);
}

static json_t *experiment(Whatif *whatif) {
    Process *process = &whatif->process;
    Baseline baseline = {.step = HALF_SPEED};
    const bool classified = classify_waits(whatif, &baseline.usage);
    choose_phases(whatif);
    const char *names[CAUSAL_MAX_PHASES] = {""};
    for (int phase = 0; phase < whatif->phase_count; phase++)
        names[phase] = row_of(whatif, phase)->name;
    causal_profiler *profiler =
        causal_create(names, whatif->phase_count ? whatif->phase_count : 1, 1);
    causal_study *study = whatif->study = causal_study_create(profiler, NULL, NULL);
    json_t *result = NULL;
    if (study) {
        study->sampled = true;
        if (whatif->bounded)
            bound_by_slack(whatif);
        else if (classified)
            run_pairs(whatif, &baseline);
        retake_pairs(whatif);
        study->seconds = process->request->seconds - seconds_left(whatif);
        process_terminate(process);
        const Check check = check_study(whatif);
        result = *process->result->message ? NULL : whatif_result(whatif, &check);
        if (result && check.passed)
            causal_study_write_coz(study, process->request->coz);
    }
    if (!result)
        process_fail(process, "out of memory");
    causal_study_destroy(study);
    causal_destroy(profiler);
    return result;
}

WhatifResult whatif_study(const WhatifRequest *request) {
    WhatifResult result = {0};
    Whatif *whatif = calloc(1, sizeof *whatif);
    if (!whatif)
        return (WhatifResult){.message = "out of memory"};
    whatif->sensitivity = NAN;
    whatif->source_row = -1;
    if (process_open(&whatif->process, request, &result)) {
        whatif->plain_period = period_measure(whatif->process.shared);
        result.study = survey(whatif) ? experiment(whatif) : NULL;
    }
    result.has_output |= result.study != NULL;
    process_close(&whatif->process);
    chains_close(&whatif->rows.chains);
    free(whatif->latencies.trials.items);
    free(whatif->pairs.items);
    free(whatif->plains.items);
    free(whatif->baselines.items);
    free(whatif);
    return result;
}
