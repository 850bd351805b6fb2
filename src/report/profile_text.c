/* Profiles for the terminal. */
#include "report/profile.h"

#include "report/terminal.h"
#include <inttypes.h>
#include <math.h>

Sentence describe_coverage(const Profile *profile) {
    Sentence sentence;
    char extent[64] = "";
    int64_t limit = profile->settings.generations;
    if (profile->passes > 1)
        snprintf(extent, sizeof extent, ", %zu times over", profile->passes);
    else if (!profile->passes && limit != UNLIMITED)
        snprintf(extent, sizeof extent, " of %" PRId64, limit);
    snprintf(sentence.text, sizeof sentence.text,
             "Measured generations %" PRId64 " to %" PRId64 "%s, in %s; one takes about %s.",
             profile->first_generation, profile->generations, extent,
             phrase_seconds(profile->seconds).text,
             phrase_seconds(profile->generation_seconds).text);
    return sentence;
}

double count_per_generation(const Profile *profile, int event, int worker, int listed) {
    return causal_event_count(profile->profiler, event, worker, listed_phase(listed)) /
           (double)profile->counted_generations;
}

static void print_counters(FILE *stream, const Profile *profile) {
    const char *name, *unavailable;
    if (!profile->counted_generations) {
        fputs("Counters: unavailable: the time ran out before any generation was counted\n",
              stream);
        return;
    }
    fprintf(stream, "%-24s", "Counters per generation");
    for (int listed = 0; listed < LISTED_PHASES; listed++)
        fprintf(stream, "%11s", listed_phase_name(listed));
    fputc('\n', stream);
    for (int event = 0; (name = causal_event(profile->profiler, event, &unavailable)); event++) {
        fputs("  ", stream);
        print_text(stream, name);
        fprintf(stream, "%*s", MAX(22 - (int)strlen(name), 1), "");
        for (int listed = 0; !unavailable && listed < LISTED_PHASES; listed++)
            fprintf(stream, "%11s",
                    phrase_count(count_per_generation(profile, event, -1, listed)).text);
        fprintf(stream, "%s%s\n", unavailable ? "unavailable: " : "",
                unavailable ? unavailable : "");
    }
}

static void print_verifications(FILE *stream, const Verification *verifications) {
    fprintf(stream, "%-12s%9s%14s%14s%7s  %s\n", "Verified (%)", "speedup", "predicted", "measured",
            "error", "slower variant");
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        const Verification *check = &verifications[phase];
        fprintf(stream, "  %-10s", phase_names[phase]);
        if (isnan(check->predicted.value))
            fputs("too few pairs; raise --time-limit\n", stream);
        else
            fprintf(stream, "%9.1f%7.1f +-%4.1f%7.1f +-%4.1f%+7.1f  %s\n",
                    100 * check->achieved.value, 100 * check->predicted.value,
                    100 * (check->predicted.high - check->predicted.value),
                    100 * check->measured.value,
                    100 * (check->measured.high - check->measured.value),
                    100 * (check->predicted.value - check->measured.value), check->slower);
    }
}

static void print_finding(FILE *stream, const Finding *finding) {
    const Profile *profile = &finding->profile;
    fputs("\nProfile with ", stream);
    print_speed_settings(stream, &profile->settings);
    fprintf(stream, "\n%s\nDigest %s\n\n", describe_coverage(profile).text, profile->digest);
    print_counters(stream, profile);
    fputc('\n', stream);
    if (finding->verified) {
        print_verifications(stream, finding->verifications);
        fputc('\n', stream);
    }
    causal_study_print(profile->study, stream);
    fputc('\n', stream);
    print_paragraph(stream, "", profile->verdict);
    for (size_t i = 0; i < profile->warning_count; i++)
        print_paragraph(stream, "Warning: ", profile->warnings[i]);
}

static void print_by_threads(FILE *stream, const Finding *findings, size_t count) {
    fprintf(stream, "\nTime saved by halving a phase (%%)\n%8s%12s", "threads", "generation");
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        fprintf(stream, "%11s", phase_names[phase]);
    fputs("  limit\n", stream);
    for (size_t i = 0; i < count; i++) {
        const Profile *profile = &findings[i].profile;
        fprintf(stream, "%8" PRId64 "%12s", profile->settings.threads,
                phrase_seconds(profile->generation_seconds).text);
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            fprintf(stream, "%11.1f",
                    100 * causal_study_saving(profile->study, phase, CAUSAL_SPEEDUPS / 2).value);
        fprintf(stream, "  %s%s\n",
                profile->limiting_phase < 0 ? "cannot tell" : phase_names[profile->limiting_phase],
                profile->warning_count ? " (see warning)" : "");
    }
}

void print_findings(FILE *stream, const Finding *findings, size_t count) {
    for (size_t i = 0; i < count; i++)
        print_finding(stream, &findings[i]);
    if (count > 1)
        print_by_threads(stream, findings, count);
}
