/* Timing one trial: a whole run, or a stretch between progress points. */
#include "whatif.h"

void usage_add(Usage *sum, const Usage *more, double factor) {
    sum->units += factor * more->units;
    sum->seconds += factor * more->seconds;
    sum->busy += factor * more->busy;
    for (int place = 0; place < PLACE_COUNT; place++)
        sum->worked[place] += factor * more->worked[place];
}

Usage usage_of(const CpuTimes *totals) {
    Usage usage = {.busy = (double)totals->busy * 1e-9};
    for (int place = 0; place < PLACE_COUNT; place++)
        usage.worked[place] = (double)totals->worked[place] * 1e-9;
    return usage;
}

double work_of(const Usage *usage) {
    double seconds = 0;
    for (int place = 0; place < SPINNING; place++)
        seconds += usage->worked[place];
    return seconds;
}

double trial_seconds(const Whatif *whatif, double speedup) {
    const Usage *known = whatif->plain.units ? &whatif->plain : &whatif->first;
    const double units = whatif->units ? 2 * (double)whatif->units : 1;
    return units * known->seconds / known->units *
           (speedup > 0 ? whatif->periods.slowdown / (1 - speedup) : 1);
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
    usage->seconds = (double)(process->ended_at - process->started_at) * 1e-9;
    return process->ended_at < whatif->deadline;
}

/* As many units pass first, for queues to fill or drain. */
static Outcome time_units(Whatif *whatif, Usage *usage) {
    Process *process = &whatif->process;
    const Shared *shared = process->shared;
    Outcome outcome = process_await(process, shared->visits + whatif->units, whatif->deadline);
    if (outcome != VISIT_REACHED)
        return outcome;
    const uint64_t first = shared->reached_visits, start = shared->reached_at;
    const Usage before = usage_of(&shared->reached_totals);
    outcome = process_await(process, first + whatif->units, whatif->deadline);
    *usage = usage_of(&shared->reached_totals);
    usage_add(usage, &before, -1);
    usage->units = (double)(shared->reached_visits - first);
    usage->seconds = (double)(shared->reached_at - start) * 1e-9;
    return outcome;
}

bool time_trial(Whatif *whatif, int spared, double speedup, Usage *usage) {
    Process *process = &whatif->process;
    process->shared->period = speedup > 0 ? whatif->periods.slowed : whatif->periods.plain;
    process->shared->stretch = (Stretch){spared, (float)(1 / (1 - speedup) - 1)};
    if (trial_seconds(whatif, speedup) > seconds_left(whatif))
        return false;
    if (!whatif->units)
        return time_run(whatif, usage);
    Outcome outcome = RUN_ENDED;
    while (outcome == RUN_ENDED && (process->pid || process_start(process)))
        outcome = time_units(whatif, usage);
    return outcome == VISIT_REACHED;
}
