/* The start of a study: the program runs with no delays, to show where its time goes, where it
 * waits, and whether it marks its progress. */
#include "whatif.h"

#include <math.h>
#include <sys/wait.h>

/* A program that is still making progress after this long is studied while it runs. */
static const double survey_seconds = 1;
enum { SURVEY_VISITS = 10, SURVEY_SAMPLES = 1000 };

/* Shares of the time limit. Latency takes longer trials, for its tail. */
static const double survey_share = 0.04, trial_share = 1.0 / 300, latency_trial_share = 1.0 / 150;
static const double shortest_trial = 0.02;
/* A short queue settles within the second, which a trial has if that fits in this share. */
enum { LEAST_UNITS = 4, SETTLING_UNITS = 32 };
static const double longest_trial_share = 1.0 / 100;

/* With delays, samples come this often in a trial and between two meetings of threads, if they can.
 */
enum { TRIAL_SAMPLES = 1000, MEETING_SAMPLES = 24 };

static bool was_sampled(Process *process) {
    if (process->shared->sandboxed)
        return process_fail(
            process,
            "%s limits its own system calls with seccomp, and could be killed for the "
            "sampler's. Turn its sandbox off to profile it",
            program_name(process));
    if (process->service.signals_pile_up)
        return process_fail(
            process,
            "%s blocks signal %d behind the C library's back, or 'ulimit -i' is too "
            "low, so it cannot be sampled",
            program_name(process), SAMPLE_SIGNAL);
    return process->shared->processes ||
           process_fail(
               process,
               "the sampler could not be loaded into %s: it is statically linked, set-user-ID or "
               "built for another C library. Link it dynamically to profile it",
               program_name(process));
}

static bool explain_time_out(Process *process) {
    const bool left = process->family.leader_ended;
    return process_fail(
        process,
        "%s %s still running after %g s, with %s, and has been ended. Raise --time-limit, "
        "give it less to do, or mark its progress with CAUSAL_PROGRESS",
        program_name(process), left ? "left a process behind, as a daemon does, which was" : "was",
        process->request->seconds,
        process->shared->visits ? "too few visits to its progress point" : "no progress point");
}

/* Sets `first`, and `units` if the program goes on making progress. */
static Outcome follow_first_run(Whatif *whatif) {
    Process *process = &whatif->process;
    const Shared *shared = process->shared;
    Outcome outcome = process_await(process, 1, process->deadline);
    const uint64_t first = shared->reached_visits, start = shared->reached_at;
    const Usage before = usage_of(&shared->reached_totals);
    if (outcome == VISIT_REACHED)
        outcome = process_await(process, 0, after(survey_seconds));
    if (outcome == TIME_IS_UP && start)
        outcome = process_await(process, first + SURVEY_VISITS, process->deadline);
    Usage *usage = &whatif->first;
    if (outcome == VISIT_REACHED) {
        *usage = usage_of(&shared->reached_totals);
        usage_add(usage, &before, -1);
        usage->units = (double)(shared->reached_visits - first);
        usage->seconds = (double)(shared->reached_at - start) / SECOND;
        const double share = has_latencies(shared) ? latency_trial_share : trial_share,
                     seconds = fmax(process->request->seconds * share, shortest_trial);
        const double rate = usage->units / usage->seconds,
                     most = process->request->seconds * longest_trial_share * rate;
        whatif->units =
            (uint64_t)fmax(fmax(LEAST_UNITS, seconds * rate), fmin(SETTLING_UNITS, most));
    } else {
        *usage = usage_of(&shared->totals);
        usage->units = 1;
        usage->seconds = (double)(process->family.ended_at - process->started_at) / SECOND;
    }
    return outcome;
}

static void choose_period(Whatif *whatif, const Usage *all) {
    const Shared *shared = whatif->process.shared;
    const double trial = work_of(all) / all->units * (whatif->units ? (double)whatif->units : 1),
                 cost = (double)(shared->interrupt_cost + shared->signal_cost) +
                        SECOND * all->sampling / fmax(all->samples, 1);
    whatif->slowed = period_with_delays(
        cost, SECOND * fmin(trial / TRIAL_SAMPLES,
                            work_of(all) / meetings_in(whatif, all) / MEETING_SAMPLES));
}

/* The first trial's samples cost more than later ones, since they wait for their unwinding rules.
 */
bool survey(Whatif *whatif) {
    Process *process = &whatif->process;
    const int64_t end = after(survey_share * process->request->seconds);
    process->shared->recording = true;
    process->shared->self_only = process->request->self_only;
    service_set_period(&process->service, whatif->plain_period);
    process_slow_down(process, 1);
    const Outcome outcome = process_start(process) ? follow_first_run(whatif) : RUN_FAILED;
    if (outcome == RUN_FAILED || process->cancelled || !was_sampled(process))
        return false;
    if (outcome == TIME_IS_UP)
        return explain_time_out(process);
    Usage all = whatif->first, more;
    const double least_waiting = whatif->units ? all.seconds / 2 : 0;
    for (bool wanted = service_set_breakpoints(&process->service);
         (wanted || (all.samples < SURVEY_SAMPLES && monotonic_now() < end)) &&
         time_trial(whatif, 0, 0, &more);
         wanted &= all.seconds - whatif->first.seconds < least_waiting)
        usage_add(&all, &more, 1);
    if (*process->result->message)
        return false;
    if (!all.samples && all.seconds < shortest_trial * all.units)
        return process_fail(process,
                            "no sample fell in %s: it is too brief, and exited with status %d",
                            program_name(process), WEXITSTATUS(process->first_status));
    if (!rows_choose(&whatif->rows, process, whatif->units, all.seconds))
        return false;
    choose_period(whatif, time_plain(whatif, &more) ? &more : &all);
    return !*process->result->message;
}
