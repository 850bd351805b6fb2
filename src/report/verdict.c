/* A profile in plain words. */
#include "report/profile.h"

#include "settings/settings.h"
#include <inttypes.h>
#include <math.h>

static const char *const settings_that_bear[PHASE_COUNT] = {
    [PHASE_INTERPRET] = "--threads, --backend, --isa, --tile, --cache, --memo and --skip-introns; "
                        "in the workload, the number of rows, --ops and --length",
    [PHASE_COPY] = "--threads, --placement, --memo and --skip-introns (their analysis is part of "
                   "it); in the workload, --length and --population",
    [PHASE_SELECT] =
        "--threads and --placement; in the workload, --tournament, --elitism and --population"};

Phrase describe_coverage(const lineal_profile *profile) {
    Phrase said = PHRASE("Measured generations %" PRId64 " to %" PRId64, profile->first_generation,
                         profile->last_generation);
    if (profile->passes > 1)
        phrase_add(&said, ", %zu times over", profile->passes);
    else if (!profile->passes && profile->settings->generations != UNLIMITED)
        phrase_add(&said, " of %" PRId64, profile->settings->generations);
    phrase_add(&said, ", in %s; one takes about %s.", phrase_seconds(profile->seconds).text,
               phrase_seconds(profile->generation_seconds).text);
    return said;
}

Phrase describe_verdict(const lineal_profile *profile) {
    const lineal_phase *limit = profile->limiting_phase, *busiest = profile->phases[0];
    if (!limit)
        return PHRASE(profile->seconds_needed > profile->seconds
                          ? "%s: it needs a --time-limit of about %.0f seconds."
                          : "%s: no phase saves clearly more than the others.",
                      "The data cannot tell which phase limits this run",
                      ceil(profile->seconds_needed));
    const char *bearing = "";
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        busiest = profile->phases[phase]->cpu_share > busiest->cpu_share ? profile->phases[phase]
                                                                         : busiest;
        bearing = profile->phases[phase] == limit ? settings_that_bear[phase] : bearing;
    }
    const lineal_estimate saving = limit->curve[HALF];
    Phrase said = PHRASE(
        "The %s phase limits this run: if it took half as long, the run would end %.0f%% sooner "
        "(%.1f to %.1f%%).",
        limit->name, 100 * saving.value, 100 * saving.low, 100 * saving.high);
    if (busiest != limit)
        phrase_add(&said, " CPU share would name %s, which saves only %.0f%%.", busiest->name,
                   100 * busiest->curve[HALF].value);
    phrase_add(&said, " It depends on %s.", bearing);
    return said;
}

Phrase describe_slower_variant(const lineal_phase *phase) {
    const lineal_verification *check = phase->verification;
    if (check->redundancy)
        return PHRASE("each %s done %u times",
                      strcmp(phase->name, phase_names[PHASE_SELECT]) ? phase->name : "ranking",
                      check->redundancy + 1);
    return PHRASE(strstr(check->slower, "scalar") ? "scalar back end" : "baseline instruction set");
}

/* Those of libcausal follow Lineal's own. */
Phrase describe_warning(const lineal_profile *profile, size_t index) {
    Phrase said;
    if (index >= profile->warning_count)
        return causal_study_warning(profile->samples, (int)(index - profile->warning_count),
                                    said.text, sizeof said.text)
                   ? said
                   : (Phrase){""};
    const lineal_warning *warning = profile->warnings[index];
    if (warning->kind == LINEAL_WARNING_QUOTA)
        return PHRASE("A quota of %.3g CPUs throttles %" PRId64
                      " workers, and delays use it up, so the curves "
                      "cannot be trusted.",
                      warning->amount, profile->settings->threads);
    if (warning->kind == LINEAL_WARNING_COMPETITION)
        return PHRASE(
            "Other processes compete for the CPUs: the workers ran for only %.0f%% of the time "
            "that they had work.",
            100 * warning->amount);

    return PHRASE("Bandwidth-bound: %s uses about %.0f%% of the memory bandwidth. Faster code or "
                  "more threads will give less than its curve says, unless they move fewer bytes.",
                  warning->phase->name, 100 * fmin(warning->amount, 1));
}
