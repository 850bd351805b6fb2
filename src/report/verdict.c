/* A profile in plain words. */
#include "report/profile.h"

#include "settings/settings.h"
#include <inttypes.h>
#include <math.h>

static const char *const meanings[PHASE_AND_PART_COUNT] = {
    [PHASE_INTERPRET] = "scoring programs",
    [PHASE_COPY] = "breeding programs",
    [PHASE_SELECT] = "choosing parents, elites and the front",
    [PART_COMPILE] = "turning programs into steps or machine code",
    [PART_EXECUTE] = "running instructions on the rows",
    [PART_READOUT] = "fitting and scoring the weights of each program's terms",
    [PART_LOSS] = "turning outputs into losses",
    [PART_REFINE] = "fitting constants",
    [PART_BREED] = "making candidate terms and choosing among them",
    [PART_FORMULAS] = "searching whole formulas and fitting their constants",
    [PART_VARY] = "copying, mutating and crossing programs",
    [PART_ADMIT] = "finding introns and looking programs up"};

double time_limit_for(const Finding *finding, double seconds) {
    return ceil(finding->time_limit > 0
                    ? finding->time_limit * seconds / finding->profile->seconds_allowed
                    : seconds);
}

Phrase describe_coverage(const lineal_profile *profile) {
    Phrase said = PHRASE("Measured generations %" PRId64 " to %" PRId64, profile->first_generation,
                         profile->last_generation);
    if (profile->passes > 1)
        phrase_add(&said, ", %zu times over", profile->passes);
    else if (!profile->passes && profile->settings->generations != UNLIMITED)
        phrase_add(&said, " of %" PRId64, profile->settings->generations);
    return *phrase_add(&said, ", in %s; one takes about %s.", phrase_seconds(profile->seconds).text,
                       phrase_seconds(profile->generation_seconds).text);
}

static const char *meaning_of(const lineal_profile *profile, const lineal_phase *phase) {
    int index = 0;
    while (profile->phases[index] != phase)
        index++;
    return meanings[index];
}

static Phrase describe_halving(const lineal_phase *phase) {
    const lineal_estimate saving = phase->curve[HALF];
    return PHRASE("if it took half as long, the run would end %.0f%% sooner (%.1f to %.1f%%)",
                  100 * saving.value, 100 * saving.low, 100 * saving.high);
}

static Phrase describe_phases(const lineal_profile *profile) {
    const lineal_phase *limit = profile->limiting_phase, *busiest = profile->phases[0];
    if (!limit) {
        Phrase said = PHRASE("No phase saves clearly more than the others if it is halved:");
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            phrase_add(&said, " %s %.0f%%%c", phase_names[phase],
                       fmax(100 * profile->phases[phase]->curve[HALF].value, 0),
                       phase + 1 < PHASE_COUNT ? ',' : '.');
        return said;
    }
    Phrase said = profile->limiting_part
                      ? PHRASE("Halving all of %s would save %.0f%%.", limit->name,
                               100 * limit->curve[HALF].value)
                      : PHRASE("The %s phase (%s) limits this run: %s.", limit->name,
                               meaning_of(profile, limit), describe_halving(limit).text);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        busiest = profile->phases[phase]->cpu_share > busiest->cpu_share ? profile->phases[phase]
                                                                         : busiest;
    if (busiest != limit)
        phrase_add(&said, " CPU share would name %s, which saves only %.0f%%.", busiest->name,
                   100 * busiest->curve[HALF].value);
    return said;
}

/* Then the intervals are wide from noise, and a forecast of the time that they need is idle. */
static bool lacked_cpus(const lineal_profile *profile) {
    for (size_t i = 0; i < profile->warning_count; i++) {
        const lineal_warning_kind kind = profile->warnings[i]->kind;
        if (kind == LINEAL_WARNING_COMPETITION || kind == LINEAL_WARNING_QUOTA ||
            kind == LINEAL_WARNING_OVERSUBSCRIBED)
            return profile->seconds_allowed >= 1; /* less is too short on any machine */
    }
    return false;
}

Phrase describe_verdict(const Finding *finding) {
    const lineal_profile *profile = finding->profile;
    const lineal_phase *part = profile->limiting_part, *rival = profile->rival_part;
    const bool hurried =
        !part && !profile->limiting_phase && profile->seconds_needed > profile->seconds;
    if (hurried && lacked_cpus(profile))
        return PHRASE("The data cannot tell which phase limits this run: it needs a free CPU for "
                      "each worker.");
    if (hurried && finding->time_limit == 0)
        return PHRASE("This brief profile cannot tell which phase limits the run.");
    if (hurried)
        return PHRASE("The data cannot tell which phase limits this run: it needs a --time-limit "
                      "of about %.0f seconds.",
                      time_limit_for(finding, profile->seconds_needed));
    if (!part)
        return describe_phases(profile);
    Phrase said =
        PHRASE("The %s part of %s (%s) limits this run: %s.", part->name, part->parent->name,
               meaning_of(profile, part), describe_halving(part).text);
    if (rival)
        phrase_add(&said, " Halving %s would save %.0f%%, which may be as much or more.",
                   rival->name, 100 * rival->curve[HALF].value);
    return *phrase_add(&said, " %s", describe_phases(profile).text);
}

Phrase describe_flags(const lineal_advice *advice) {
    return PHRASE("--%s %s", advice->name, advice->value);
}

/* Advice gets the second half of the time, less what the last pair of the first half runs over. */
Phrase describe_other_advice(const Finding *finding) {
    const lineal_profile *profile = finding->profile;
    if (!profile->advice_count && profile->advice_seconds_needed > 0)
        return PHRASE(
            "There was no time to try changes: that needs a --time-limit of about %.0f seconds.",
            time_limit_for(finding,
                           fmax(3 * profile->advice_seconds_needed, 2 * profile->seconds_allowed)));
    Phrase said = {""};
    for (size_t i = 0; i < profile->advice_count; i++)
        if (!profile->advice[i]->helps)
            phrase_add(&said, "%s %s", *said.text ? ";" : "Tried, and not clearly faster:",
                       describe_flags(profile->advice[i]).text);
    return *phrase_add(&said, *said.text ? "." : "%s", "");
}

Phrase describe_slower_variant(const lineal_verification *check) {
    if (!strcmp(check->name, "serial"))
        return PHRASE("an added step that one of %u workers does while the rest wait",
                      check->threads);
    if (!strcmp(check->name, "overlap"))
        return PHRASE("an added step that the others do while one of %u workers is busy",
                      check->threads);
    if (check->redundancy)
        return PHRASE("each %s done %u times",
                      strcmp(check->name, phase_names[PHASE_SELECT]) ? check->name : "ranking",
                      check->redundancy + 1);
    return PHRASE(strstr(check->slower, "scalar") ? "scalar back end" : "baseline instruction set");
}

Phrase describe_warning(const Finding *finding, const lineal_warning *warning) {
    const int64_t threads = finding->profile->settings->threads;
    const double percent = 100 * fabs(warning->amount);
    switch (warning->kind) {
    case LINEAL_WARNING_QUOTA:
        return PHRASE("A quota of %.3g CPUs throttles %" PRId64
                      " workers, and delays use it up, so the curves cannot be trusted.",
                      warning->amount, threads);
    case LINEAL_WARNING_COMPETITION:
        return PHRASE("Other processes compete for the CPUs: the workers ran for only %.0f%% of "
                      "the time that they had work.",
                      percent);
    case LINEAL_WARNING_BANDWIDTH:
        return PHRASE(
            "Bandwidth-bound: %s uses about %.0f%% of the memory bandwidth. Faster code or more "
            "threads will give less than its curve says, unless they move fewer bytes.",
            warning->phase->name, fmin(percent, 100));
    case LINEAL_WARNING_OVERSUBSCRIBED:
        return PHRASE("Oversubscribed: with %.3g workers for each CPU, a delay in one holds up "
                      "others and the curves cannot be trusted.",
                      warning->amount);
    case LINEAL_WARNING_TOO_SHORT:
        if (lacked_cpus(finding->profile))
            return PHRASE("Too short for narrow intervals, while the workers lack CPUs.");
        if (finding->time_limit == 0)
            return PHRASE("Too short for narrow intervals: 'lineal profile' takes longer over it.");
        return PHRASE("Too short for narrow intervals: the --time-limit needs about %.0f s.",
                      time_limit_for(finding, warning->amount));
    case LINEAL_WARNING_WORK_MOVED:
        break;
    }
    return PHRASE("Phase times moved: in the experiments on %s the same work ran %.0f%% %s. The "
                  "curve is corrected for that, but a real speedup may behave differently.",
                  warning->phase->name, percent,
                  warning->amount > 0
                      ? "faster, so the threads compete for memory bandwidth or a core"
                      : "slower, so the delays cost it its caches");
}
