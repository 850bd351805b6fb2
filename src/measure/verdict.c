/* A profile in plain words. */
#include "measure/profile.h"

#include <math.h>

enum { HALF_SPEED = CAUSAL_SPEEDUPS / 2 };

/* Below this share of the CPU time that they asked for, workers were visibly held up. */
static const double least_cpu_granted = 0.8;

/* Above this share of the bandwidth, a phase could not become three times as fast. */
static const double most_bandwidth_use = 1.0 / 3;

static const char *const settings_that_bear[PHASE_COUNT] = {
    [PHASE_INTERPRET] = "--threads, --backend, --isa, --tile, --cache, --memo and --skip-introns; "
                        "in the workload, the number of rows, --ops and --length",
    [PHASE_COPY] = "--threads, --placement, --memo and --skip-introns (their analysis is part of "
                   "it); in the workload, --length and --population",
    [PHASE_SELECT] =
        "--threads and --placement; in the workload, --tournament, --elitism and --population"};

static void word_verdict(Profile *profile) {
    const causal_study *study = profile->study;
    int phase = profile->limiting_phase, busiest = 0;
    if (phase < 0) {
        bool hurried = causal_study_needs(study) > profile->seconds;
        char advice[96] = "no phase saves clearly more than the others";
        if (hurried)
            snprintf(advice, sizeof advice, "it needs a --time-limit of about %.0f seconds",
                     ceil(causal_study_needs(study)));
        snprintf(profile->verdict, sizeof profile->verdict,
                 "The data cannot tell which phase limits this run: %s.", advice);
        return;
    }
    for (int other = 1; other < PHASE_COUNT; other++)
        if (causal_study_share(study, other) > causal_study_share(study, busiest))
            busiest = other;
    char contrast[96] = "";
    if (busiest != phase)
        snprintf(contrast, sizeof contrast, " CPU share would name %s, which saves only %.0f%%.",
                 phase_names[busiest], 100 * causal_study_saving(study, busiest, HALF_SPEED).value);
    causal_estimate saving = causal_study_saving(study, phase, HALF_SPEED);
    snprintf(
        profile->verdict, sizeof profile->verdict,
        "The %s phase limits this run: if it took half as long, the run would end %.0f%% sooner "
        "(%.1f to %.1f%%).%s It depends on %s.",
        phase_names[phase], 100 * saving.value, 100 * saving.low, 100 * saving.high, contrast,
        settings_that_bear[phase]);
}

static char *next_warning(Profile *profile) {
    return profile->warnings[profile->warning_count++];
}

static void warn_of_machine(Profile *profile, const lineal_machine *machine) {
    if (machine->cpu_quota > 0 && machine->cpu_quota < (double)machine->worker_count)
        snprintf(next_warning(profile), SENTENCE_SIZE,
                 "A quota of %.3g CPUs throttles %zu workers, and delays use it up, so the curves "
                 "cannot be trusted.",
                 machine->cpu_quota, machine->worker_count);
    else if (profile->cpu_granted < least_cpu_granted && !machine->oversubscribed)
        snprintf(
            next_warning(profile), SENTENCE_SIZE,
            "Other processes compete for the CPUs: the workers ran for only %.0f%% of the time "
            "that they had work.",
            100 * profile->cpu_granted);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        if (profile->bandwidth_use[phase] > most_bandwidth_use)
            snprintf(
                next_warning(profile), SENTENCE_SIZE,
                "Bandwidth-bound: %s uses about %.0f%% of the memory bandwidth. Faster code or "
                "more threads will give less than its curve says, unless they move fewer bytes.",
                phase_names[phase], 100 * fmin(profile->bandwidth_use[phase], 1));
}

void profile_conclude(Profile *profile, const lineal_machine *machine) {
    profile->limiting_phase = causal_study_limit(profile->study);
    word_verdict(profile);
    warn_of_machine(profile, machine);
    for (int index = 0;
         profile->warning_count < MOST_WARNINGS &&
         causal_study_warning(profile->study, index, profile->warnings[profile->warning_count],
                              SENTENCE_SIZE);
         index++)
        profile->warning_count++;
}
