/* Profiles for a terminal or a page. */
#include "report/profile.h"

#include "base/common.h"
#include "settings/settings.h"
#include <inttypes.h>
#include <math.h>

enum { MOST_WORKER_ROWS = 16 };

Phrase phrase_estimate(const Document *document, lineal_estimate estimate) {
    if (isnan(estimate.value))
        return PHRASE("-");
    /* Adding 0 turns a rounded -0 into 0. */
    return PHRASE(document->html ? "%.1f ± %.1f" : "%.1f +-%4.1f",
                  round(1000 * estimate.value) / 10 + 0.0, 100 * (estimate.high - estimate.value));
}

void write_curve_row(const Document *document, const char *name, double share,
                     const lineal_estimate *curve) {
    static const int steps[] = {2, HALF, 9};
    Phrase row = PHRASE(isnan(share) ? "%s\t" : "%s\t%.1f", name, 100 * share);
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        phrase_add(&row, "\t%s", phrase_estimate(document, curve[steps[i]]).text);
    table_row(document, phrase_add(&row, "\t%.1f", 50 * share)->text);
}

/* Parts that this run does not have are left out. */
static void write_curves(Document *document, const lineal_profile *profile) {
    static const int widths[] = {-12, CURVE_COLUMNS};
    if (isnan(profile->phases[0]->curve[HALF].value))
        return;
    document_heading(document,
                     "If this phase or part took less time, how much sooner would the run end?");
    if (document->html)
        chart_curves(document->stream, profile->phases);
    table_open(document, widths, CURVE_HEADINGS);
    for (int index = 0; index >= 0; index = phase_after(index)) {
        const lineal_phase *phase = profile->phases[index];
        if (!phase->parent || phase->cpu_share > 0)
            write_curve_row(document, phrase_phase(index).text, phase->cpu_share, phase->curve);
    }
    table_close(document);
    const lineal_estimate control = profile->phases[0]->curve[0];
    document_paragraph(document, NOTE,
                       PHRASE(control.high > control.low
                                  ? "Intervals are 95%%. The run against itself gave %s."
                                  : "Intervals are 95%%.",
                              phrase_estimate(document, control).text)
                           .text);
}

static void write_verifications(Document *document, const lineal_profile *profile) {
    static const int widths[] = {-12, 8, 9, 16, 13, 13, 7, 0};
    document_heading(document,
                     "Verified: the saving from a real speedup, predicted and then measured");
    table_open(document, widths,
               "in %\tthreads\tspeedup\tshare x speedup\tpredicted\tmeasured\terror");
    Phrase variants = {"The slower variants are"};
    bool hurried = false;
    for (size_t i = 0; i < profile->verification_count; i++) {
        const lineal_verification *check = profile->verifications[i];
        hurried |= isnan(check->predicted.value);
        table_row(document,
                  PHRASE(isnan(check->predicted.value) ? "%s\t%u\t-"
                                                       : "%s\t%u\t%.1f\t%.1f\t%s\t%s\t%+.1f",
                         check->name, check->threads, 100 * check->speedup.value,
                         100 * check->naive, phrase_estimate(document, check->predicted).text,
                         phrase_estimate(document, check->measured).text,
                         100 * (check->predicted.value - check->measured.value))
                      .text);
        phrase_add(&variants, "%s %s: %s", i ? ";" : ", for", check->name,
                   describe_slower_variant(check).text);
    }
    table_close(document);
    phrase_add(&variants, ".%s%s",
               hurried ? " A dash had too little time: raise --time-limit." : "",
               profile->verification_count == PHASE_COUNT
                   ? " Share times speedup can only be wrong on two CPUs or more."
                   : "");
    document_paragraph(document, PLAIN_TEXT, variants.text);
}

/* The means in one generation. */
static void write_counts(const Document *document, const lineal_profile *profile, int event,
                         int worker) {
    const char *unit = causal_event_unit(profile->profiler, event),
               *note = causal_event_note(profile->profiler, event);
    const bool is_time = !strcmp(unit, "ns");
    Phrase row =
        worker < 0 ? PHRASE("%.100s", causal_event(profile->profiler, event, &(const char *){NULL}))
                   : PHRASE("  worker %d", worker);
    for (int account = 0; account < ACCOUNT_MIGRATE; account++) {
        const double count =
            causal_event_count(profile->profiler, event, worker, causal_account(account)) /
            (double)profile->counted_generations;
        phrase_add(
            &row, "\t%s",
            (is_time && !isnan(count) ? phrase_seconds(count * 1e-9) : phrase_count(count)).text);
    }
    table_row(document, phrase_add(&row, note && worker < 0 ? "\t%s, %s" : "\t%s",
                                   is_time ? "CPU time" : unit, note)
                            ->text);
}

static void write_counters(Document *document, const lineal_profile *profile) {
    static const int widths[] = {-18, 10, 9, 9, 9, 9, -14, 0};
    _Static_assert(COUNT_OF(widths) == ACCOUNT_MIGRATE + 3, "a column for each account");
    if (!profile->counted_generations) {
        document_paragraph(document, NOTE,
                           "Counters: unavailable, since the time ran out before any was read.");
        return;
    }
    Phrase headings = {"event"}, missing = {""};
    for (int account = 0; account < ACCOUNT_MIGRATE; account++)
        phrase_add(&headings, "\t%s", account_names[account]);
    document_heading(document, "Counters, for one generation");
    const int workers = document->html && profile->settings->threads > 1
                            ? (int)MIN(profile->settings->threads, MOST_WORKER_ROWS)
                            : 0;
    const char *name, *reason, *last_reason = NULL;
    int shown = 0;
    for (int event = 0; (name = causal_event(profile->profiler, event, &reason)); event++) {
        if (!reason && !shown++)
            table_open(document, widths, phrase_add(&headings, "\tunit")->text);
        for (int worker = -1; !reason && worker < workers; worker++)
            write_counts(document, profile, event, worker);
        if (!reason)
            continue;
        if (last_reason && strcmp(reason, last_reason) != 0)
            phrase_add(&missing, " (%s)", last_reason);
        phrase_add(&missing, "%s%s", last_reason ? ", " : "Unavailable: ", name);
        last_reason = reason;
    }
    if (shown)
        table_close(document);
    if (last_reason)
        document_paragraph(document, NOTE, phrase_add(&missing, " (%s)", last_reason)->text);
}

Phrase describe_warning_on_threads(const Finding *finding, const lineal_warning *warning) {
    const size_t threads = (size_t)finding->profile->settings->threads;
    return PHRASE("Profile on %zu thread%s: %s", threads, plural(threads),
                  describe_warning(finding, warning).text);
}

static void write_conclusion(Document *document, const Finding *finding) {
    fputc('\n', document->stream);
    document_paragraph(document, VERDICT, describe_verdict(finding).text);
    write_advice(document, finding);
    for (size_t i = 0; i < finding->profile->warning_count; i++)
        document_paragraph(document, WARNING,
                           describe_warning(finding, finding->profile->warnings[i]).text);
}

/* The conclusion goes where the eye falls: at the top of a page, and at the end on a terminal. */
static void write_profile(Document *document, const Finding *finding) {
    const lineal_profile *profile = finding->profile;
    fputs(document->html ? "<h2>Profile with " : "\nProfile with ", document->stream);
    print_speed_settings(document->stream, profile->settings);
    fputs(document->html ? "</h2>\n" : "\n", document->stream);
    document_paragraph(document, NOTE, describe_coverage(profile).text);
    document_paragraph(document, NOTE, PHRASE("Digest %s", profile->digest).text);
    if (document->html)
        write_conclusion(document, finding);
    else
        write_counters(document, profile);
    write_curves(document, profile);
    if (profile->verification_count)
        write_verifications(document, profile);
    if (document->html) {
        chart_timeline(document->stream, profile);
        write_counters(document, profile);
    } else {
        write_conclusion(document, finding);
    }
}

static void write_by_threads(Document *document, const Finding *findings, size_t count) {
    static const int widths[] = {9, 12, 11, 9, 9, -28, 0};
    _Static_assert(COUNT_OF(widths) == PHASE_COUNT + 4, "a column for each phase");
    Phrase headings = {"threads\tgeneration"};
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        phrase_add(&headings, "\t%s", phase_names[phase]);
    document_heading(document, "Time saved by halving a phase (%)");
    if (document->html)
        chart_by_threads(document->stream, findings, count);
    table_open(document, widths, phrase_add(&headings, "\tlimit")->text);
    for (const Finding *finding = findings; finding < findings + count; finding++) {
        const lineal_profile *profile = finding->profile;
        const lineal_phase *limit =
            profile->limiting_part ? profile->limiting_part : profile->limiting_phase;
        Phrase row = PHRASE("%" PRId64 "\t%s", profile->settings->threads,
                            phrase_seconds(profile->generation_seconds).text);
        for (int phase = 0; phase < PHASE_COUNT; phase++) {
            const double saved = profile->phases[phase]->curve[HALF].value;
            phrase_add(&row, isnan(saved) ? "\t-" : "\t%.1f", 100 * saved);
        }
        table_row(document, phrase_add(&row, "\t%s%s", limit ? limit->name : "cannot tell",
                                       profile->warning_count ? " (see warning)" : "")
                                ->text);
    }
    table_close(document);
}

void write_profiles(Document *document, const Finding *findings, size_t count) {
    if (count > 1 && document->html)
        write_by_threads(document, findings, count);
    for (size_t i = 0; i < count; i++)
        write_profile(document, &findings[i]);
    if (count > 1 && !document->html)
        write_by_threads(document, findings, count);
}
