/* Profiles as an HTML page. */
#include "report/profile.h"

#include "base/common.h"
#include "report/chart.h"
#include "settings/settings.h"
#include <inttypes.h>
#include <math.h>

enum { LANE_LEFT = 76, LANE_WIDTH = 774, LANE_HEIGHT = 22, MOST_LANES = 64, MOST_WORKER_ROWS = 16 };

static void write_estimate(FILE *page, lineal_estimate estimate) {
    if (isnan(estimate.value))
        fputs("<td class='note'>too few pairs</td>", page);
    else
        fprintf(page, "<td>%.1f%% ± %.1f</td>", 100 * estimate.value,
                100 * (estimate.high - estimate.value));
}

static void write_curves(FILE *page, const lineal_profile *profile) {
    Chart chart = {.x_label = "Phase takes less time by (%)",
                   .y_label = "Run takes less time by (%)"};
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        Series *series = chart_series(&chart, LINE, phase_names[phase]);
        for (int step = 0; step < LINEAL_SPEEDUPS; step++) {
            lineal_estimate saving = profile->phases[phase]->curve[step];
            series_add(series, (ChartPoint){100.0 * step / LINEAL_SPEEDUPS, 100 * saving.value,
                                            100 * saving.low, 100 * saving.high});
        }
    }
    fputs("<h3>What if a phase were faster? Bands are 95% intervals</h3>\n", page);
    chart_write(page, &chart);
    fputs("<table><tr><th>Phase<th>Share of CPU time<th>Saved at 20%<th>at 50%<th>at 90%</tr>\n",
          page);
    for (int phase = 0; phase < PHASE_COUNT && profile->generation_seconds > 0; phase++) {
        fprintf(page, "<tr><td>%s<td>%.1f%%", phase_names[phase],
                100 * profile->phases[phase]->cpu_share);
        write_estimate(page, profile->phases[phase]->curve[2]);
        write_estimate(page, profile->phases[phase]->curve[5]);
        write_estimate(page, profile->phases[phase]->curve[9]);
        fputs("</tr>\n", page);
    }
    fputs("</table>\n", page);
}

static const char *phase_colour(int account) {
    return account < PHASE_COUNT    ? html_colour(account)
           : account == PHASE_COUNT ? "#d8dde4"
                                    : "#566070";
}

/* From when the last worker starts to work, to when the first one's record ends. */
static causal_span common_window(const lineal_profile *profile) {
    uint64_t first = UINT64_MAX, last = UINT64_MAX;
    for (int worker = 0; worker < profile->settings->threads; worker++) {
        size_t count, i = 0;
        const causal_span *spans = causal_timeline(profile->profiler, worker, &count);
        while (i < count && spans[i].phase < 0)
            i++;
        if (i == count)
            return (causal_span){0};
        first = MIN(first, spans[i].start);
        last = MIN(last, spans[count - 1].end);
    }
    return (causal_span){first, last, 0};
}

static void write_lane(FILE *page, const lineal_profile *profile, int worker, causal_span window) {
    double scale = LANE_WIDTH / (double)(window.end - window.start);
    size_t count;
    const causal_span *spans = causal_timeline(profile->profiler, worker, &count);
    fprintf(page, "<text y='%d'>worker %d</text>\n", worker * LANE_HEIGHT + 14, worker);
    for (size_t i = 0; i < count; i++) {
        uint64_t start = MAX(spans[i].start, window.start), end = MIN(spans[i].end, window.end);
        int account =
            spans[i].phase < 0 ? spans[i].phase - CAUSAL_WAIT + PHASE_COUNT : spans[i].phase;
        if (start < end)
            fprintf(page,
                    "<rect x='%.2f' y='%d' width='%.2f' height='%d' fill='%s'><title>%s "
                    "%s</title></rect>\n",
                    LANE_LEFT + (double)(start - window.start) * scale, worker * LANE_HEIGHT,
                    (double)(end - start) * scale, LANE_HEIGHT - 4, phase_colour(account),
                    account_names[account], phrase_seconds((double)(end - start) * 1e-9).text);
    }
}

static void write_timeline(FILE *page, const lineal_profile *profile) {
    causal_span window = common_window(profile);
    fputs("<h3>Worker timeline, without delays</h3>\n<p>", page);
    if (window.end <= window.start) {
        fputs("The time ran out before one was recorded.</p>\n", page);
        return;
    }
    for (int account = 0; account < ACCOUNT_MIGRATE; account++)
        html_legend_item(page, phase_colour(account), account_names[account]);
    int lanes = (int)MIN(profile->settings->threads, MOST_LANES), foot = lanes * LANE_HEIGHT + 14;
    fprintf(page, "</p>\n<svg class='timeline' role='img' viewBox='0 0 860 %d'>\n", foot + 6);
    for (int worker = 0; worker < lanes; worker++)
        write_lane(page, profile, worker, window);
    fprintf(page,
            "<text x='%d' y='%d'>0</text><text x='%d' y='%d' text-anchor='end'>%s</text></svg>\n",
            LANE_LEFT, foot, LANE_LEFT + LANE_WIDTH, foot,
            phrase_seconds((double)(window.end - window.start) * 1e-9).text);
}

static void write_counts(FILE *page, const lineal_profile *profile, int event, int worker) {
    for (int account = 0; account < ACCOUNT_MIGRATE; account++)
        fprintf(page, "<td>%s", phrase_counter(profile, event, worker, account).text);
    fputs("</tr>\n", page);
}

static void write_counters(FILE *page, const lineal_profile *profile) {
    fputs("<h3>Counters per generation</h3>\n<table class='counters'><tr><th>Event", page);
    for (int account = 0; account < ACCOUNT_MIGRATE; account++)
        fprintf(page, "<th>%s", account_names[account]);
    fputs("</tr>\n", page);
    const char *name, *unavailable;
    int workers =
        profile->settings->threads > 1 ? (int)MIN(profile->settings->threads, MOST_WORKER_ROWS) : 0;
    for (int event = 0; (name = causal_event(profile->profiler, event, &unavailable)); event++) {
        fputs("<tr>", page);
        html_element(page, "td", name);
        if (unavailable) {
            fprintf(page, "<td class='note' colspan='%d'>unavailable: %s</tr>\n", ACCOUNT_MIGRATE,
                    unavailable);
            continue;
        }
        write_counts(page, profile, event, -1);
        for (int worker = 0; worker < workers; worker++) {
            fprintf(page, "<tr class='note'><td>&emsp;worker %d", worker);
            write_counts(page, profile, event, worker);
        }
    }
    fputs("</table>\n", page);
}

static void write_verifications(FILE *page, const lineal_profile *profile) {
    fputs("<h3>Predictions against real speedups</h3>\n<table><tr><th>Phase<th>Slower variant"
          "<th>Real speedup<th>Predicted saving<th>Measured saving</tr>\n",
          page);
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        fprintf(page, "<tr><td>%s<td>%s", phase_names[phase],
                describe_slower_variant(profile->phases[phase]).text);
        write_estimate(page, profile->phases[phase]->verification->speedup);
        write_estimate(page, profile->phases[phase]->verification->predicted);
        write_estimate(page, profile->phases[phase]->verification->measured);
        fputs("</tr>\n", page);
    }
    fputs("</table>\n", page);
}

void html_of_profile(FILE *page, const lineal_profile *profile) {
    fputs("<h2>", page);
    print_speed_settings(page, profile->settings);
    fputs("</h2>\n", page);
    html_element(page, "p class='verdict'", describe_verdict(profile).text);
    for (size_t i = 0; *describe_warning(profile, i).text; i++)
        html_element(page, "p class='warning'", describe_warning(profile, i).text);
    fprintf(page, "<p class='note'>%s Digest %s.</p>\n", describe_coverage(profile).text,
            profile->digest);
    write_curves(page, profile);
    if (profile->phases[0]->verification)
        write_verifications(page, profile);
    write_timeline(page, profile);
    write_counters(page, profile);
}

static void write_by_threads(FILE *page, const lineal_profile *const *profiles, size_t count) {
    Chart chart = {.x_label = "Threads", .y_label = "Saved by halving the phase (%)"};
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        Series *series = chart_series(&chart, LINE, phase_names[phase]);
        for (size_t i = 0; i < count; i++) {
            const lineal_profile *profile = profiles[i];
            lineal_estimate saving = profile->phases[phase]->curve[HALF];
            series_add(series, (ChartPoint){(double)profile->settings->threads, 100 * saving.value,
                                            100 * saving.low, 100 * saving.high});
        }
    }
    fputs("<h2>How the limit moves</h2>\n", page);
    chart_write(page, &chart);
}

void html_of_profiles(FILE *page, const lineal_profile *const *profiles, size_t count,
                      const Provenance *provenance) {
    html_open(page, "Lineal causal profile");
    if (count > 1)
        write_by_threads(page, profiles, count);
    for (size_t i = 0; i < count; i++)
        html_of_profile(page, profiles[i]);
    html_close(page, provenance);
}
