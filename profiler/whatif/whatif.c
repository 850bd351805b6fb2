/* The pairs of a study. A baseline slows all of the program, and its experiment spares one
 * function. Both have the same samples and delays, so what those cost cancels. */
#include "whatif.h"

#include <math.h>

/* Other speedups wait until those of a half, which the verdict rests on, are known this well. */
static const double first_aim = 0.02;
/* One above half is tried only if this many of its pairs would fit in the time left. */
enum { LEAST_LONG_PAIRS = 4 };
/* A trial without delays comes before one pair in this many. */
enum { PLAIN_ONE_IN = 8 };

static int last_affordable_step(const Whatif *whatif) {
    int step = CAUSAL_SPEEDUPS - 1;
    while (step > HALF_SPEED &&
           LEAST_LONG_PAIRS * 2 * trial_seconds(whatif, speedup_at(step)) > seconds_left(whatif))
        step--;
    return step;
}

/* At first, the function whose interval at half speed would gain most from another pair. */
static Point next_point(Whatif *whatif) {
    causal_study *study = whatif->study;
    Point point = {-1, HALF_SPEED};
    double most = 0;
    for (int function = 0; function < whatif->functions.count; function++) {
        const Fit *fit = &study->fits[function];
        const double variance = fit->excess.covariance[HALF_SPEED][HALF_SPEED],
                     gain = variance / (1 + (double)cell_at(study, function, HALF_SPEED)->pairs);
        if (student(INFINITY) * sqrt(variance) > first_aim && gain > most) {
            most = gain;
            point.phase = function;
        }
    }
    return most > 0 ? point : plan_next(study, ALL_PHASES, last_affordable_step(whatif));
}

/* Baselines come second and first by turns, so that a drift in speed favours neither. One then
 * serves both of its neighbours, if they are about different functions. */
static bool run_pair(Whatif *whatif, Point *last, Usage usage[2]) {
    causal_study *study = whatif->study;
    if (study->pairs % PLAIN_ONE_IN == 0) {
        if (!time_trial(whatif, NOWHERE, 0, usage))
            return false;
        take_plain(whatif, usage);
    }
    const Point point = next_point(whatif);
    const double speedup = speedup_at(point.step);
    const bool first = study->pairs % 2,
               known = point.step == last->step && point.phase != last->phase;
    *last = point;
    if ((first && !known && !time_trial(whatif, NOWHERE, speedup, &usage[0])) ||
        !time_trial(whatif, whatif->functions.places[point.phase], speedup, &usage[1]) ||
        (!first && !time_trial(whatif, NOWHERE, speedup, &usage[0])) ||
        !take_pair(whatif, point, usage))
        return false;
    study_refresh(study);
    return true;
}

static json_t *experiment(Whatif *whatif, const Usage *surveyed) {
    Process *process = &whatif->process;
    const char *names[WHATIF_MOST_FUNCTIONS];
    for (int i = 0; i < whatif->functions.count; i++)
        names[i] = whatif->functions.names[i];
    causal_profiler *profiler = causal_create(names, whatif->functions.count, 1);
    causal_study *study = whatif->study = causal_study_create(profiler, NULL, NULL);
    json_t *result = NULL;
    if (study) {
        study->sampled = true;
        take_plain(whatif, surveyed);
        Point last = {0};
        Usage usage[2];
        while (!causal_study_clear(study) && run_pair(whatif, &last, usage)) {
        }
        study_fit(study);
        study->seconds = process->request->seconds - seconds_left(whatif);
        process_terminate(process);
        result = *process->message ? NULL : whatif_result(whatif);
    }
    if (result)
        causal_study_write_coz(study, process->request->coz);
    else
        process_fail(process, "out of memory");
    causal_study_destroy(study);
    causal_destroy(profiler);
    return result;
}

json_t *whatif_study(const WhatifRequest *request, char message[WHATIF_MESSAGE_SIZE]) {
    Whatif whatif = {.deadline = after(request->seconds), .periods = periods_choose()};
    json_t *result = NULL;
    *message = 0;
    if (process_open(&whatif.process, request, message)) {
        Shared *shared = whatif.process.shared;
        shared->expires = whatif.deadline;
        shared->tick_slowdown = whatif.periods.slowdown;
        Usage surveyed;
        result = survey(&whatif, &surveyed) ? experiment(&whatif, &surveyed) : NULL;
    }
    process_close(&whatif.process);
    return result;
}
