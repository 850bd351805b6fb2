/* A tuning, and the profile under its winner, as text, JSON and HTML. */
#include "report/profile.h"

#include <inttypes.h>
#include <math.h>

static Phrase describe_trial(const lineal_trial *trial) {
    return PHRASE("%s %s", trial->name, trial->value);
}

Phrase describe_tuning(const TuningResult *result) {
    const lineal_tuning *tuning = result->tuning;
    const lineal_estimate saving = tuning->confirmation;
    Phrase said = PHRASE(tuning->better ? "The best settings take %.1f%% less time than the "
                                          "defaults (%.1f to %.1f%%), in fresh trials"
                                        : "The best settings found are no better than the defaults",
                         100 * saving.value, 100 * saving.low, 100 * saving.high);
    if (tuning->seconds_needed == 0 && tuning->measured)
        return *phrase_add(&said, ".");
    phrase_add(&said, ", but the time was too short to measure %s",
               tuning->measured ? "all" : "any");
    const double needed = fmax(ceil(tuning->seconds_needed / result->share), 1);
    if (needed <= tuning->seconds_worth)
        return *phrase_add(&said, ": that needs a --time-limit of about %.0f seconds.", needed);
    if (result->time_limit < tuning->seconds_worth)
        return *phrase_add(&said, ". This run is worth a --time-limit of up to %.0f seconds.",
                           tuning->seconds_worth);
    return *phrase_add(&said, ". The run takes only %s, so more tuning would hardly pay.",
                       phrase_seconds(tuning->run_seconds).text);
}

static Phrase phrase_speed(double speed) {
    return PHRASE(isnan(speed) ? "-" : "%.2f", speed);
}

/* Those that differ from the defaults. */
static Phrase winning_flags(const lineal_tuning *tuning) {
    Phrase flags = {""};
    const lineal_setting_info *info;
    for (size_t index = 0; (info = lineal_setting_at(index)); index++) {
        Phrase value = phrase_setting(tuning->settings, info->name);
        if (info->group == LINEAL_GROUP_SPEED && strcmp(value.text, info->initial) != 0)
            phrase_add(&flags, "%s--%s %s", *flags.text ? " " : "", info->name, value.text);
    }
    return flags;
}

json_t *json_of_tuning(const TuningResult *result) {
    const lineal_tuning *tuning = result->tuning;
    json_t *cells = json_array(), *others = json_array();
    for (size_t i = 0; i < tuning->trial_count; i++) {
        const lineal_trial *trial = tuning->trials[i];
        json_t *entry = trial->threads ? json_pack("{sI ss}", "threads", (json_int_t)trial->threads,
                                                   trial->name, trial->value)
                                       : json_pack("{ss}", "change", describe_trial(trial).text);
        json_object_set_new(entry, "speed", json_finite(trial->speed));
        json_object_set_new(entry, "default", json_boolean(trial->is_default));
        json_object_set_new(entry, "won", json_boolean(trial->won));
        json_array_append_new(trial->threads ? cells : others, entry);
    }
    json_t *profile = json_of_profiles(&result->after, 1);
    return json_pack("{sb ss so so so so so sf sO so}", "better", tuning->better, "verdict",
                     describe_tuning(result).text, "settings",
                     json_of_settings(tuning->settings, LINEAL_GROUP_SPEED), "confirmation",
                     json_of_saving(tuning->confirmation), "heat_map", cells, "other_trials",
                     others, "run_seconds", json_finite(tuning->run_seconds), "time_limit",
                     result->time_limit, "warnings", json_object_get(profile, "warnings"),
                     "profile", profile);
}

/* Orange for slower, in full at a factor of two. Only a confirmed win is blue, since one trial of
 * many can look fast by luck. */
static void write_speed(FILE *page, const lineal_trial *trial) {
    const double speed = trial->speed;
    const double strength = trial->won || isnan(speed) ? 1 : fmin(fmax(-log2(speed), 0), 1);
    fprintf(page, "<td style='background:%s%02x'>%s%s", html_colour(!trial->won),
            (int)(strength * 0xb0), phrase_speed(speed).text,
            trial->is_default ? " (defaults)"
            : trial->won      ? " (confirmed)"
                              : "");
}

static void html_of_trials(FILE *page, const lineal_tuning *tuning) {
    const size_t cells = tuning->rows * tuning->columns;
    fputs("<h2>Speed against the defaults</h2>\n<table class='heat'><tr><th>Threads", page);
    for (size_t column = 0; column < tuning->columns; column++)
        fprintf(page, "<th>cache %s", tuning->trials[column]->value);
    for (size_t i = 0; i < tuning->trial_count; i++) {
        if (i == cells)
            fputs("</tr></table>\n<h3>Then, from the best so far</h3>\n<table>", page);
        if (i >= cells)
            fprintf(page, "<tr><td>--%s", describe_trial(tuning->trials[i]).text);
        else if (i % tuning->columns == 0)
            fprintf(page, "<tr><td>%" PRId64, tuning->trials[i]->threads);
        write_speed(page, tuning->trials[i]);
    }
    fputs("</table>\n", page);
}

static void print_trials(FILE *stream, const lineal_tuning *tuning) {
    const size_t cells = tuning->rows * tuning->columns;
    fprintf(
        stream,
        "\nSpeed against the defaults (= the defaults, # a win that fresh trials confirmed)\n%15s",
        "threads \\ cache");
    for (size_t column = 0; column < tuning->columns; column++)
        fprintf(stream, "%7s  ", tuning->trials[column]->value);
    for (size_t i = 0; i < tuning->trial_count; i++) {
        const double speed = tuning->trials[i]->speed;
        if (i == cells)
            fputs("\n\nThen, from the best so far", stream);
        if (i >= cells)
            fprintf(stream, "\n  --%-18s", describe_trial(tuning->trials[i]).text);
        else if (i % tuning->columns == 0)
            fprintf(stream, "\n%7" PRId64 "%8s", tuning->trials[i]->threads, "");
        fprintf(stream, "%7s %s", phrase_speed(speed).text,
                tuning->trials[i]->is_default ? "="
                : tuning->trials[i]->won      ? "#"
                                              : " ");
    }
    fputc('\n', stream);
}

static void write_answer(const Document *document, const TuningResult *result) {
    fputc('\n', document->stream);
    document_paragraph(document, VERDICT, describe_tuning(result).text);
    if (*winning_flags(result->tuning).text)
        document_paragraph(document, NOTE,
                           PHRASE("Use: %s", winning_flags(result->tuning).text).text);
}

void write_tuning(Document *document, const TuningResult *result) {
    bool unmeasured = false;
    for (size_t i = 0; i < result->tuning->trial_count; i++)
        unmeasured |= isnan(result->tuning->trials[i]->speed);
    if (document->html)
        write_answer(document, result);
    (document->html ? html_of_trials : print_trials)(document->stream, result->tuning);
    if (unmeasured)
        document_paragraph(document, NOTE,
                           "A dash was given up as far too slow, or not reached in time.");
    write_profiles(document, &result->after, 1);
    if (!document->html)
        write_answer(document, result);
}
