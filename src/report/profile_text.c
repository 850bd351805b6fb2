/* Profiles for the terminal. */
#include "report/profile.h"

#include "base/common.h"
#include "settings/settings.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

Phrase phrase_counter(const lineal_profile *profile, int event, int worker, int account) {
    return phrase_count(
        causal_event_count(profile->profiler, event, worker, causal_account(account)) /
        (double)profile->counted_generations);
}

static void print_counters(FILE *stream, const lineal_profile *profile) {
    const char *name, *unavailable;
    if (!profile->counted_generations) {
        fputs("Counters: unavailable: the time ran out before any generation was counted\n",
              stream);
        return;
    }
    fprintf(stream, "%-24s", "Counters per generation");
    for (int account = 0; account < ACCOUNT_MIGRATE; account++)
        fprintf(stream, "%11s", account_names[account]);
    fputc('\n', stream);
    for (int event = 0; (name = causal_event(profile->profiler, event, &unavailable)); event++) {
        fputs("  ", stream);
        print_text(stream, name);
        fprintf(stream, "%*s", MAX(22 - (int)strlen(name), 1), "");
        for (int account = 0; !unavailable && account < ACCOUNT_MIGRATE; account++)
            fprintf(stream, "%11s", phrase_counter(profile, event, -1, account).text);
        fprintf(stream, "%s%s\n", unavailable ? "unavailable: " : "",
                unavailable ? unavailable : "");
    }
}

static void print_verifications(FILE *stream, const lineal_profile *profile) {
    fprintf(stream, "%-12s%9s%14s%14s%7s  %s\n", "Verified (%)", "speedup", "predicted", "measured",
            "error", "slower variant");
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        const lineal_verification *check = profile->phases[phase]->verification;
        fprintf(stream, "  %-10s", phase_names[phase]);
        if (isnan(check->predicted.value))
            fputs("too few pairs; raise --time-limit\n", stream);
        else
            fprintf(stream, "%9.1f%7.1f +-%4.1f%7.1f +-%4.1f%+7.1f  %s\n",
                    100 * check->speedup.value, 100 * check->predicted.value,
                    100 * (check->predicted.high - check->predicted.value),
                    100 * check->measured.value,
                    100 * (check->measured.high - check->measured.value),
                    100 * (check->predicted.value - check->measured.value),
                    describe_slower_variant(profile->phases[phase]).text);
    }
}

static void print_profile(FILE *stream, const lineal_profile *profile) {
    fputs("\nProfile with ", stream);
    print_speed_settings(stream, profile->settings);
    fprintf(stream, "\n%s\nDigest %s\n\n", describe_coverage(profile).text, profile->digest);
    print_counters(stream, profile);
    fputc('\n', stream);
    if (profile->phases[0]->verification) {
        print_verifications(stream, profile);
        fputc('\n', stream);
    }
    causal_study_print(profile->samples, stream);
    fputc('\n', stream);
    print_paragraph(stream, "", describe_verdict(profile).text);
    for (size_t i = 0; *describe_warning(profile, i).text; i++)
        print_paragraph(stream, "Warning: ", describe_warning(profile, i).text);
}

static void print_by_threads(FILE *stream, const lineal_profile *const *profiles, size_t count) {
    fprintf(stream, "\nTime saved by halving a phase (%%)\n%8s%12s", "threads", "generation");
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        fprintf(stream, "%11s", phase_names[phase]);
    fputs("  limit\n", stream);
    for (size_t i = 0; i < count; i++) {
        const lineal_profile *profile = profiles[i];
        fprintf(stream, "%8" PRId64 "%12s", profile->settings->threads,
                phrase_seconds(profile->generation_seconds).text);
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            fprintf(stream, "%11.1f", 100 * profile->phases[phase]->curve[HALF].value);
        fprintf(stream, "  %s%s\n",
                profile->limiting_phase ? profile->limiting_phase->name : "cannot tell",
                *describe_warning(profile, 0).text ? " (see warning)" : "");
    }
}

void print_profiles(FILE *stream, const lineal_profile *const *profiles, size_t count) {
    for (size_t i = 0; i < count; i++)
        print_profile(stream, profiles[i]);
    if (count > 1)
        print_by_threads(stream, profiles, count);
}
