/* A tuning, and the profile under its winner, as text, JSON and HTML. */
#include "report/profile.h"

#include "measure/statistics.h"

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

/* Its counts are in rising order. 0 without one. */
static unsigned workers_worth_by(const lineal_forecasts *forecasts) {
    double speedup = 1, threads = 1;
    for (size_t i = 0; forecasts && i < forecasts->count; i++) {
        const lineal_forecast *next = forecasts->at[i];
        if (are_worth_more(next->speedup.value / speedup, next->threads / threads)) {
            speedup = next->speedup.value;
            threads = next->threads;
        }
    }
    return forecasts ? (unsigned)threads : 0;
}

static Phrase describe_worth(const TuningResult *result) {
    const lineal_tuning *tuning = result->tuning;
    const unsigned measured = tuning->threads_worth, forecast = workers_worth_by(result->forecasts);
    Phrase said = {""};
    if (measured)
        phrase_add(&said, "Of the %d thread%s that were timed, %u %s worth paying for. ",
                   (int)tuning->trials[0]->threads, plural((size_t)tuning->trials[0]->threads),
                   measured, measured == 1 ? "is" : "are");
    if (forecast)
        phrase_add(&said, "By the forecast, %u of up to %u workers would be worth paying for. ",
                   forecast, result->forecasts->at[result->forecasts->count - 1]->threads);
    if (measured || forecast)
        phrase_add(&said, "Each doubling must save a quarter of the time. ");
    phrase_add(&said, "The cache needs %s", phrase_bytes(tuning->cache_bytes).text);
    if (tuning->cache_speed > 0)
        phrase_add(&said, ", and with it the run is %.2f times as fast as with none",
                   tuning->cache_speed);
    return *phrase_add(&said, ".");
}

void write_worth(const Document *document, const TuningResult *result) {
    fputc('\n', document->stream);
    document_paragraph(document, VERDICT, describe_worth(result).text);
}

static json_t *json_of_worth(const TuningResult *result) {
    const lineal_tuning *tuning = result->tuning;
    const unsigned forecast = workers_worth_by(result->forecasts);
    return json_pack("{so? so? so so}", "threads",
                     tuning->threads_worth ? json_integer(tuning->threads_worth) : NULL,
                     "forecast_threads", forecast ? json_integer(forecast) : NULL, "cache_bytes",
                     json_finite(tuning->cache_bytes), "cache_speed",
                     json_finite(tuning->cache_speed));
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
    return json_pack("{sb ss so so so so so sf sO so so}", "better", tuning->better, "verdict",
                     describe_tuning(result).text, "settings",
                     json_of_settings(tuning->settings, LINEAL_GROUP_SPEED), "confirmation",
                     json_of_saving(tuning->confirmation), "heat_map", cells, "other_trials",
                     others, "run_seconds", json_finite(tuning->run_seconds), "time_limit",
                     result->time_limit, "warnings", json_object_get(profile, "warnings"),
                     "profile", profile, "worth", json_of_worth(result));
}

/* On a page, orange is for slower, in full at a factor of two. Only a confirmed win is blue, since
 * one trial of many can look fast by luck. */
static void write_speed(const Document *document, const lineal_trial *trial) {
    const double speed = trial->speed;
    const double strength = trial->won || isnan(speed) ? 1 : fmin(fmax(-log2(speed), 0), 1);
    const int mark = trial->is_default ? 1 : 2 * trial->won;
    const Phrase shown = PHRASE(isnan(speed) ? "-" : "%.2f", speed);
    if (document->html)
        fprintf(document->stream, "<td style='background:%s%02x'>%s%s", html_colour(!trial->won),
                (int)(strength * 0xb0), shown.text,
                (const char *[]){"", " (defaults)", " (confirmed)"}[mark]);
    else
        fprintf(document->stream, "%7s %c", shown.text, " =#"[mark]);
}

static void write_trials(const Document *document, const lineal_tuning *tuning) {
    FILE *stream = document->stream;
    const bool html = document->html;
    const size_t cells = tuning->rows * tuning->columns;
    fputs(html ? "<h2>Speed against the defaults</h2>\n<table class='heat'><tr><th>Threads"
               : "\nSpeed against the defaults (= the defaults, # a win that fresh trials "
                 "confirmed)\nthreads \\ cache",
          stream);
    for (size_t column = 0; column < tuning->columns; column++)
        fprintf(stream, html ? "<th>cache %s" : "%7s  ", tuning->trials[column]->value);
    for (size_t i = 0; i < tuning->trial_count; i++) {
        if (i == cells)
            fprintf(stream, html ? "</tr></table>\n<h3>%s</h3>\n<table>" : "\n\n%s",
                    "Then, from the best so far");
        if (i >= cells)
            fprintf(stream, html ? "<tr><td>--%s" : "\n  --%-18s",
                    describe_trial(tuning->trials[i]).text);
        else if (i % tuning->columns == 0)
            fprintf(stream, html ? "<tr><td>%d" : "\n%7d        ", (int)tuning->trials[i]->threads);
        write_speed(document, tuning->trials[i]);
    }
    fputs(html ? "</table>\n" : "\n", stream);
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
    write_trials(document, result->tuning);
    if (unmeasured)
        document_paragraph(document, NOTE,
                           "A dash was given up as far too slow, or not reached in time.");
    write_profiles(document, &result->after, 1);
    if (!document->html)
        write_answer(document, result);
}
