/* What a study of a sampled program found, how it was made, and why it may be wrong. */
#include "whatif.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>

/* Shares of the time beyond which each draws a warning. The clock gets the most room, since it also
 * follows the machine's speed. */
static const double tolerated_idle = 0.1, tolerated_unsampled = 0.15, tolerated_excess = 0.2,
                    tolerated_clock = 0.3;
/* Likewise for a change in the work that a function does for each unit. */
static const double tolerated_backlog = 0.06, least_backlog_share = 0.05;

/* Threads that wait after fewer samples than this are delayed too unevenly. */
enum { LEAST_SAMPLES_BETWEEN_WAITS = 5 };

#define ADD(list, ...) json_array_append_new(list, json_sprintf(__VA_ARGS__))

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

static void warn_of_sampling(const Whatif *whatif, json_t *warnings) {
    const Shared *shared = whatif->process.shared;
    const Usage all = usage_of(&shared->totals);
    struct rusage system;
    getrusage(RUSAGE_CHILDREN, &system);
    const double used = seconds_of(system.ru_utime) + seconds_of(system.ru_stime),
                 between_waits = work_of(&all) / (double)(system.ru_nvcsw + shared->spins + 1),
                 period = (double)whatif->periods.slowed * 1e-9;
    if (shared->refusal)
        ADD(warnings,
            "Coarse samples: perf_event_open failed (%s), so samples came only on the scheduler's "
            "ticks. The curves are wrong if threads wait for each other more often than every "
            "50 ms. 'sysctl kernel.perf_event_paranoid=2' allows the call, unless a container "
            "forbids it.",
            strerror(shared->refusal));
    else if (between_waits < LEAST_SAMPLES_BETWEEN_WAITS * period)
        ADD(warnings,
            "Brief work: a thread waits after %.0f us of work on average, and this machine allows "
            "a sample only every %.0f us. The curves lean towards the CPU shares, by several "
            "points or more.",
            1e6 * between_waits, 1e6 * period);
    if (all.busy < (1 - tolerated_unsampled) * used)
        ADD(warnings,
            "Not sampled: %.0f%% of the CPU time went to starting processes, to brief threads, to "
            "a statically linked child, or to threads that took SIGURG from the sampler. That work "
            "has no curve and was not delayed, so the curves may be wrong.",
            100 * (1 - all.busy / used));
    if (whatif->process.request->has_quota)
        ADD(warnings, "CPU quota: if the program reaches its quota, the curves show what saves CPU "
                      "time, and not what would save time without one.");
}

static void warn_of_stretch(const Whatif *whatif, json_t *warnings) {
    const double idle = whatif->idle_shortfall / whatif->speedups,
                 clock = whatif->time_shortfall / (double)whatif->slowed_pairs,
                 excess = whatif->waiting_excess / (double)whatif->slowed_pairs;
    if (idle > tolerated_idle)
        ADD(warnings,
            "Not stretched: about %.0f%% of the time goes to what delays cannot slow, such as "
            "input and output or waiting for a set time. The curves allow for that, but are too "
            "high if the work goes on beside it.",
            100 * fmin(idle, 1));
    else if (clock > tolerated_clock)
        ADD(warnings,
            "Not stretched: under delays the program took %.0f%% less time than it should. It may "
            "work until a clock says stop, which no delay can lengthen. The curves are wrong.",
            100 * clock);
    else if (excess > tolerated_excess)
        ADD(warnings,
            "Overstretched: under delays the program took %.0f%% more time than it should. Its "
            "threads may meet too often, or the machine became busy. The curves may be wrong.",
            100 * excess);
}

/* A queue that is still filling or draining during a trial lets the stages work at different rates.
 */
static void warn_of_backlog(const Whatif *whatif, json_t *warnings) {
    const Functions *functions = &whatif->functions;
    for (int spared = 0; whatif->units && spared < functions->count; spared++)
        for (int other = 0; other < functions->count; other++) {
            const Usage *before = &whatif->totals[spared][0], *after = &whatif->totals[spared][1];
            const int place = functions->places[other];
            const double ratio =
                after->worked[place] / after->units / (before->worked[place] / before->units);
            const double noise =
                sqrt((double)whatif->periods.slowed * 1e-9 / before->worked[place]) +
                1 / before->units;
            if (!(fabs(ratio - 1) > tolerated_backlog + 2 * noise) ||
                before->worked[place] < least_backlog_share * work_of(before))
                continue;
            ADD(warnings,
                "Unsteady: in the experiments on %s, %s did %.2f times its usual work for each "
                "visit to the progress point. Unless it waits by spinning, the curves are wrong: a "
                "long queue may not have settled. Trials lengthen with --time-limit.",
                functions->names[spared], functions->names[other], ratio);
            return;
        }
}

static void warn_of_program(const Whatif *whatif, json_t *warnings) {
    static const double least_work = 0.02, most_change = 2;
    const causal_study *study = whatif->study;
    const double first = work_of(&whatif->first),
                 ratio = study->all_work / (double)study->baseline_units / first;
    if (!whatif->units && first > least_work && fmax(ratio, 1 / ratio) > most_change)
        ADD(warnings,
            "Runs differ: the later ones did %.2g times the work of the first, perhaps because of "
            "what it left behind. The curves describe the later ones.",
            ratio);
    if (whatif->process.left_processes)
        ADD(warnings, "Left running: the program ended before processes that it had started. "
                      "Their work is not timed, and they have not been ended.");
    if (whatif->functions.unnamed)
        ADD(warnings, "No symbols: a function shown as FILE+0x... lies in a stripped file, at that "
                      "address. Its curve is sound; for its name, build without stripping or "
                      "install the file's debug symbols.");
}

static json_t *json_of_method(const Whatif *whatif) {
    const Process *process = &whatif->process;
    const causal_study *study = whatif->study;
    const char *plural = study->pairs == 1 ? "" : "s", *times = process->runs == 1 ? "" : "s";
    if (!whatif->units)
        return json_sprintf("%zu pair%s of whole runs in %.1f s. The program ran %zu time%s, with "
                            "any side effects each time.",
                            study->pairs, plural, study->seconds, process->runs, times);
    return json_sprintf("%zu pair%s of trials between progress points in %.1f s. The program was "
                        "started %zu time%s%s.",
                        study->pairs, plural, study->seconds, process->runs, times,
                        process->terminated ? ", and ended with SIGTERM" : "");
}

json_t *whatif_result(const Whatif *whatif) {
    json_t *result = json_of_study(whatif->study, "function"),
           *warnings = json_object_get(result, "warnings");
    warn_of_sampling(whatif, warnings);
    warn_of_stretch(whatif, warnings);
    warn_of_backlog(whatif, warnings);
    warn_of_program(whatif, warnings);
    if (!json_object_update_new(result, json_pack("{so sI sb sf}", "method", json_of_method(whatif),
                                                  "runs", (json_int_t)whatif->process.runs,
                                                  "progress", whatif->units > 0, "unit_seconds",
                                                  whatif->plain.seconds / whatif->plain.units)))
        return result;
    json_decref(result);
    return NULL;
}
