/* The start of a study: the program runs with no delays, to show where its time goes and whether it
 * marks its progress. */
#include "whatif.h"

#include <math.h>

/* A program that is still making progress after this long is studied while it runs. */
static const double survey_seconds = 1;
enum { SURVEY_VISITS = 10, SURVEY_SAMPLES = 1000 };

/* Shares of the time limit. */
static const double survey_share = 0.05, trial_share = 1.0 / 300;
static const double shortest_trial = 0.02;
enum { LEAST_UNITS = 4 };

static bool was_sampled(Process *process) {
    return process->shared->processes ||
           process_fail(
               process,
               "the sampler could not be loaded into %s: it is statically linked, set-user-ID or "
               "built for another C library. Link it dynamically to profile it",
               *process->request->arguments);
}

static bool explain_time_out(Process *process) {
    const Shared *shared = process->shared;
    return process_fail(
        process,
        "%s was still running after %g s, with %s, and has been ended. Raise --time-limit, "
        "give it less to do, or mark its progress with CAUSAL_PROGRESS%s",
        *process->request->arguments, process->request->seconds,
        shared->visits ? "too few visits to its progress point" : "no progress point",
        shared->dropped_signal
            ? ". It may be waiting for SIGURG, which the sampler passes only to a handler"
            : "");
}

/* Sets `first`, and `units` if the program goes on making progress. */
static Outcome follow_first_run(Whatif *whatif) {
    Process *process = &whatif->process;
    const Shared *shared = process->shared;
    Outcome outcome = process_await(process, 1, whatif->deadline);
    const uint64_t first = shared->reached_visits, start = shared->reached_at;
    const Usage before = usage_of(&shared->reached_totals);
    if (outcome == VISIT_REACHED)
        outcome = process_await(process, 0, after(survey_seconds));
    if (outcome == TIME_IS_UP && start)
        outcome = process_await(process, first + SURVEY_VISITS, whatif->deadline);
    Usage *usage = &whatif->first;
    if (outcome == VISIT_REACHED) {
        *usage = usage_of(&shared->reached_totals);
        usage_add(usage, &before, -1);
        usage->units = (double)(shared->reached_visits - first);
        usage->seconds = (double)(shared->reached_at - start) * 1e-9;
        const double seconds = fmax(process->request->seconds * trial_share, shortest_trial);
        whatif->units = (uint64_t)fmax(LEAST_UNITS, seconds * usage->units / usage->seconds);
    } else {
        *usage = usage_of(&shared->totals);
        usage->units = 1;
        usage->seconds = (double)(process->ended_at - process->started_at) * 1e-9;
    }
    return outcome;
}

bool survey(Whatif *whatif, Usage *all) {
    Process *process = &whatif->process;
    const uint64_t end = after(survey_share * process->request->seconds);
    process->shared->period = whatif->periods.plain;
    const Outcome outcome = process_start(process) ? follow_first_run(whatif) : RUN_FAILED;
    if (outcome == RUN_FAILED || process->cancelled || !was_sampled(process))
        return false;
    if (outcome == TIME_IS_UP)
        return explain_time_out(process);
    *all = whatif->first;
    for (Usage more; !whatif->units &&
                     all->busy * 1e9 < SURVEY_SAMPLES * (double)whatif->periods.plain &&
                     monotonic_now() < end && time_trial(whatif, NOWHERE, 0, &more);)
        usage_add(all, &more, 1);
    Functions *functions = &whatif->functions;
    if (*process->message || !functions_choose(functions, process, whatif->units, all->seconds))
        return false;
    for (int function = 0; function < functions->count; function++)
        if (functions->places[function] != KERNEL)
            all->worked[NO_FUNCTION] -= all->worked[function] = functions->seconds[function];
    return true;
}
