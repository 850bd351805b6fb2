/* Timing one trial: a whole run, or a stretch between progress points. */
#include "whatif.h"

#include <math.h>

/* So many times a trial's units pass before it, for queues to fill or drain. Latency needs its time
 * for samples, and a queue that is not full forgets its past soon. */
static double settling_share(const Whatif *whatif) {
    return has_latencies(whatif->process.shared) ? 0.2 : 1;
}

static double factor_of(const Whatif *whatif, double speedup) {
    return speedup > 0 ? whatif->slowed.room / (1 - speedup) : 1;
}

double trial_seconds(const Whatif *whatif, double speedup) {
    const Usage *known = whatif->all.units ? &whatif->all : &whatif->first;
    const double units = whatif->units ? (1 + settling_share(whatif)) * (double)whatif->units : 1;
    return units * known->seconds / known->units * factor_of(whatif, speedup);
}

/* A run that meets the deadline loses its delays and ends by itself, so its output is whole. */
static bool time_run(Whatif *whatif, Usage *usage) {
    Process *process = &whatif->process;
    const Usage before = usage_of(&process->shared->totals);
    if (!process_start(process) ||
        process_await(process, 0, after(2 * process->request->seconds)) != RUN_ENDED)
        return false;
    *usage = usage_of(&process->shared->totals);
    usage_add(usage, &before, -1);
    usage->units = 1;
    usage->seconds = (double)(process->family.ended_at - process->started_at) / SECOND;
    whatif->latencies.end = process->shared->totals.latencies;
    return process->family.ended_at < process->deadline;
}

static Outcome time_units(Whatif *whatif, Usage *usage) {
    Process *process = &whatif->process;
    const Shared *shared = process->shared;
    const uint64_t settling = (uint64_t)ceil(settling_share(whatif) * (double)whatif->units);
    Outcome outcome = process_await(process, shared->visits + settling, process->deadline);
    if (outcome != VISIT_REACHED)
        return outcome;
    const uint64_t first = shared->reached_visits, start = shared->reached_at;
    const Usage before = usage_of(&shared->reached_totals);
    outcome = process_await(process, first + whatif->units, process->deadline);
    *usage = usage_of(&shared->reached_totals);
    usage_add(usage, &before, -1);
    usage->units = (double)(shared->reached_visits - first);
    usage->seconds = (double)(shared->reached_at - start) / SECOND;
    whatif->latencies.end = shared->reached_totals.latencies;
    return outcome;
}

bool time_slowed(Whatif *whatif, double factor, Usage *usage) {
    Process *process = &whatif->process;
    if (factor * trial_seconds(whatif, 0) > seconds_left(whatif))
        return false;
    process_slow_down(process, factor);
    Outcome outcome = whatif->units             ? RUN_ENDED
                      : time_run(whatif, usage) ? VISIT_REACHED
                                                : TIME_IS_UP;
    while (outcome == RUN_ENDED && (is_running(process) || process_start(process)))
        outcome = time_units(whatif, usage);
    usage->factor = factor;
    return outcome == VISIT_REACHED;
}

bool time_trial(Whatif *whatif, RowSet spared, double speedup, Usage *usage) {
    Process *process = &whatif->process;
    const double factor = factor_of(whatif, speedup);
    service_set_period(&process->service,
                       speedup > 0 ? whatif->slowed.period : whatif->plain_period);
    process->shared->spared = spared;
    process->shared->spared_factor = factor * (1 - speedup);
    return time_slowed(whatif, factor, usage);
}

static bool keep(Whatif *whatif, Usages *list, const Usage *usage) {
    APPEND(*list, *usage);
    usage_add(&whatif->all, usage, 1);
    whatif->all.seconds -= usage->seconds * (1 - 1 / usage->factor);
    return !list->starved || process_fail(&whatif->process, "out of memory");
}

bool time_plain(Whatif *whatif, Usage *usage) {
    return time_trial(whatif, 0, 0, usage) && keep(whatif, &whatif->plains, usage);
}

bool keep_baseline(Whatif *whatif, const Usage *usage) {
    if (usage->factor == 1)
        return keep(whatif, &whatif->plains, usage);
    latencies_take(
        &whatif->latencies, whatif->process.shared, (size_t)usage->latencies,
        (Point){-1, (int)lround(CAUSAL_SPEEDUPS * (1 - whatif->slowed.room / usage->factor))});
    return keep(whatif, &whatif->baselines, usage);
}

bool time_baseline(Whatif *whatif, double speedup, Usage *usage) {
    return time_trial(whatif, 0, speedup, usage) && keep_baseline(whatif, usage);
}
