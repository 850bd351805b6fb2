/* A tuning, and the profile under its winner, as text, JSON and HTML. */
#include "report/tune.h"

#include "report/terminal.h"
#include <inttypes.h>
#include <math.h>

static const char unmeasured_note[] =
    "A dash was given up as far too slow, or not reached in time.";

static Phrase phrase_cache(int64_t cache) {
    lineal_settings settings = {.cache = cache};
    return phrase_setting(&settings, "cache");
}

static Phrase phrase_speed(double speed) {
    Phrase phrase = {"-"};
    if (!isnan(speed))
        snprintf(phrase.text, sizeof phrase.text, "%.2f", speed);
    return phrase;
}

/* Those that differ from the defaults. */
static Sentence winning_flags(const Tuning *tuning) {
    Sentence flags = {""};
    const lineal_setting_info *info;
    for (size_t index = 0, used = 0; (info = lineal_setting_at(index)); index++) {
        Phrase value = phrase_setting(&tuning->winner, info->name);
        if (info->group == LINEAL_GROUP_SPEED && strcmp(value.text, info->initial) != 0)
            used += snprintf(flags.text + used, sizeof flags.text - used, "%s--%s %s",
                             used ? " " : "", info->name, value.text);
    }
    return flags;
}

void print_tuning(FILE *stream, const Tuning *tuning, const Finding *after) {
    static const char *const shades[] = {" ", ".", ":", "+", "#"};
    fprintf(stream,
            "\nSpeed against the defaults (. from 0.5, : from 0.8, + from 0.97, # from 1.03)\n%15s",
            "threads \\ cache");
    for (size_t column = 0; column < tuning->columns; column++)
        fprintf(stream, "%7s  ", phrase_cache(tuning->caches[column]).text);
    for (size_t row = 0; row < tuning->rows; row++) {
        fprintf(stream, "\n%7" PRId64 "%8s", tuning->threads[row], "");
        for (size_t column = 0; column < tuning->columns; column++) {
            double speed = tuning->speeds[row][column];
            fprintf(stream, "%7s %s", phrase_speed(speed).text,
                    shades[(speed >= 0.5) + (speed >= 0.8) + (speed >= 0.97) + (speed >= 1.03)]);
        }
    }
    fputs("\n\nThen, from the best so far\n", stream);
    for (size_t i = 0; i < tuning->other_count; i++)
        fprintf(stream, "  --%-18s%6s\n", tuning->others[i].change,
                phrase_speed(tuning->others[i].speed).text);
    fprintf(stream, "%s\n", unmeasured_note);
    print_findings(stream, after, 1);
    fputc('\n', stream);
    print_paragraph(stream, "", tuning->verdict);
    if (*winning_flags(tuning).text)
        fprintf(stream, "Use: %s\n", winning_flags(tuning).text);
}

json_t *json_of_tuning(const Tuning *tuning, const Finding *after) {
    json_t *cells = json_array(), *others = json_array();
    for (size_t row = 0; row < tuning->rows; row++)
        for (size_t column = 0; column < tuning->columns; column++)
            json_array_append_new(
                cells, json_pack("{sI ss so}", "threads", (json_int_t)tuning->threads[row], "cache",
                                 phrase_cache(tuning->caches[column]).text, "speed",
                                 json_finite(tuning->speeds[row][column])));
    for (size_t i = 0; i < tuning->other_count; i++)
        json_array_append_new(others, json_pack("{ss so}", "change", tuning->others[i].change,
                                                "speed", json_finite(tuning->others[i].speed)));
    return json_pack("{sb ss so so so so so}", "better", tuning->better, "verdict", tuning->verdict,
                     "settings", json_of_settings(&tuning->winner, LINEAL_GROUP_SPEED),
                     "confirmation", json_of_saving(tuning->confirmation), "heat_map", cells,
                     "other_trials", others, "profile", json_of_findings(after, 1));
}

/* Blue for faster and orange for slower, in full at a factor of two. */
static void write_speed(FILE *page, double speed) {
    double strength = isnan(speed) ? 1 : fmin(fabs(log2(speed)), 1);
    fprintf(page, "<td style='background:%s%02x'>%s", html_colour(!(speed >= 1)),
            (int)(strength * 0xb0), phrase_speed(speed).text);
}

void html_of_tuning(FILE *page, const Tuning *tuning, const Finding *after,
                    const Provenance *provenance) {
    html_open(page, "Lineal tuning");
    html_element(page, "p class='verdict'", tuning->verdict);
    if (*winning_flags(tuning).text)
        html_element(page, "pre", winning_flags(tuning).text);
    fputs("<h2>Speed against the defaults</h2>\n<table class='heat'><tr><th>Threads", page);
    for (size_t column = 0; column < tuning->columns; column++)
        fprintf(page, "<th>cache %s", phrase_cache(tuning->caches[column]).text);
    for (size_t row = 0; row < tuning->rows; row++) {
        fprintf(page, "</tr>\n<tr><td>%" PRId64, tuning->threads[row]);
        for (size_t column = 0; column < tuning->columns; column++)
            write_speed(page, tuning->speeds[row][column]);
    }
    fputs("</tr></table>\n<h3>Then, from the best so far</h3>\n<table>", page);
    for (size_t i = 0; i < tuning->other_count; i++) {
        fprintf(page, "<tr><td>--%s", tuning->others[i].change);
        write_speed(page, tuning->others[i].speed);
        fputs("</tr>\n", page);
    }
    fputs("</table>\n", page);
    html_element(page, "p class='note'", unmeasured_note);
    html_of_finding(page, after);
    html_close(page, provenance);
}
