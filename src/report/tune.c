/* A tuning, and the profile under its winner, as text, JSON and HTML. */
#include "report/profile.h"

#include <inttypes.h>
#include <math.h>

static const char unmeasured_note[] =
    "A dash was given up as far too slow, or not reached in time.";

static Phrase describe_trial(const lineal_trial *trial) {
    return PHRASE("%s %s", trial->name, trial->value);
}

static Phrase describe_tuning(const lineal_tuning *tuning) {
    const lineal_estimate saving = tuning->confirmation;
    if (tuning->better)
        return PHRASE(
            "The best settings take %.1f%% less time than the defaults (%.1f to %.1f%%), in "
            "fresh trials.",
            100 * saving.value, 100 * saving.low, 100 * saving.high);
    return PHRASE(
        "The best settings found are no better than the defaults%s.",
        tuning->measured ? "" : ", but the time was too short to measure any: raise --time-limit");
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

void print_tuning(FILE *stream, const lineal_tuning *tuning, const lineal_profile *after) {
    static const char *const shades[] = {" ", ".", ":", "+", "#"};
    fprintf(stream,
            "\nSpeed against the defaults (. from 0.5, : from 0.8, + from 0.97, # from 1.03)\n%15s",
            "threads \\ cache");
    for (size_t column = 0; column < tuning->columns; column++)
        fprintf(stream, "%7s  ", tuning->trials[column]->value);
    for (size_t row = 0; row < tuning->rows; row++) {
        fprintf(stream, "\n%7" PRId64 "%8s", tuning->trials[row * tuning->columns]->threads, "");
        for (size_t column = 0; column < tuning->columns; column++) {
            double speed = tuning->trials[row * tuning->columns + column]->speed;
            fprintf(stream, "%7s %s", phrase_speed(speed).text,
                    shades[(speed >= 0.5) + (speed >= 0.8) + (speed >= 0.97) + (speed >= 1.03)]);
        }
    }
    fputs("\n\nThen, from the best so far\n", stream);
    for (size_t i = tuning->rows * tuning->columns; i < tuning->trial_count; i++)
        fprintf(stream, "  --%-18s%6s\n", describe_trial(tuning->trials[i]).text,
                phrase_speed(tuning->trials[i]->speed).text);
    fprintf(stream, "%s\n", unmeasured_note);
    print_profiles(stream, &after, 1);
    fputc('\n', stream);
    print_paragraph(stream, "", describe_tuning(tuning).text);
    if (*winning_flags(tuning).text)
        fprintf(stream, "Use: %s\n", winning_flags(tuning).text);
}

json_t *json_of_tuning(const lineal_tuning *tuning, const lineal_profile *after) {
    json_t *cells = json_array(), *others = json_array();
    for (size_t i = 0; i < tuning->trial_count; i++) {
        const lineal_trial *trial = tuning->trials[i];
        json_t *entry = trial->threads ? json_pack("{sI ss}", "threads", (json_int_t)trial->threads,
                                                   trial->name, trial->value)
                                       : json_pack("{ss}", "change", describe_trial(trial).text);
        json_object_set_new(entry, "speed", json_finite(trial->speed));
        json_array_append_new(trial->threads ? cells : others, entry);
    }
    return json_pack("{sb ss so so so so so}", "better", tuning->better, "verdict",
                     describe_tuning(tuning).text, "settings",
                     json_of_settings(tuning->settings, LINEAL_GROUP_SPEED), "confirmation",
                     json_of_saving(tuning->confirmation), "heat_map", cells, "other_trials",
                     others, "profile", json_of_profiles(&after, 1));
}

/* Blue for faster and orange for slower, in full at a factor of two. */
static void write_speed(FILE *page, double speed) {
    double strength = isnan(speed) ? 1 : fmin(fabs(log2(speed)), 1);
    fprintf(page, "<td style='background:%s%02x'>%s", html_colour(!(speed >= 1)),
            (int)(strength * 0xb0), phrase_speed(speed).text);
}

void html_of_tuning(FILE *page, const lineal_tuning *tuning, const lineal_profile *after,
                    const Provenance *provenance) {
    html_open(page, "Lineal tuning");
    html_element(page, "p class='verdict'", describe_tuning(tuning).text);
    if (*winning_flags(tuning).text)
        html_element(page, "pre", winning_flags(tuning).text);
    fputs("<h2>Speed against the defaults</h2>\n<table class='heat'><tr><th>Threads", page);
    for (size_t column = 0; column < tuning->columns; column++)
        fprintf(page, "<th>cache %s", tuning->trials[column]->value);
    for (size_t row = 0; row < tuning->rows; row++) {
        fprintf(page, "</tr>\n<tr><td>%" PRId64, tuning->trials[row * tuning->columns]->threads);
        for (size_t column = 0; column < tuning->columns; column++)
            write_speed(page, tuning->trials[row * tuning->columns + column]->speed);
    }
    fputs("</tr></table>\n<h3>Then, from the best so far</h3>\n<table>", page);
    for (size_t i = tuning->rows * tuning->columns; i < tuning->trial_count; i++) {
        fprintf(page, "<tr><td>--%s", describe_trial(tuning->trials[i]).text);
        write_speed(page, tuning->trials[i]->speed);
        fputs("</tr>\n", page);
    }
    fputs("</table>\n", page);
    html_element(page, "p class='note'", unmeasured_note);
    html_of_profile(page, after);
    html_close(page, provenance);
}
