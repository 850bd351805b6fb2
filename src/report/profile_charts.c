/* The pictures in a profile's page. */
#include "report/profile.h"

#include "base/common.h"
#include "settings/settings.h"

enum { LANE_LEFT = 76, LANE_WIDTH = 774, LANE_HEIGHT = 22, MOST_LANES = 64, MOST_LANE_SPANS = 64 };

static ChartPoint point_in_percent(double x, lineal_estimate saving) {
    return (ChartPoint){x, 100 * saving.value, 100 * saving.low, 100 * saving.high};
}

void chart_add_curve(Chart *chart, const char *name, const lineal_estimate *curve) {
    Series *series = chart_series(chart, LINE, name);
    for (int step = 0; step < LINEAL_SPEEDUPS; step++)
        series_add(series, point_in_percent(100.0 * step / LINEAL_SPEEDUPS, curve[step]));
}

static void chart_some_curves(FILE *page, const lineal_phase *const *phases, int first, int end,
                              const char *x_label) {
    Chart chart = {x_label, "The run takes less time by (%)"};
    for (const lineal_phase *const *phase = phases + first; phase < phases + end; phase++)
        if ((*phase)->cpu_share > 0)
            chart_add_curve(&chart, (*phase)->name, (*phase)->curve);
    chart_write(page, &chart);
}

void chart_curves(FILE *page, const lineal_phase *const *phases) {
    _Static_assert((int)PART_COUNT <= (int)MOST_SERIES, "one chart holds all the parts");
    chart_some_curves(page, phases, PHASE_COUNT, PHASE_AND_PART_COUNT,
                      "The part takes less time by (%)");
    chart_some_curves(page, phases, 0, PHASE_COUNT, "The phase takes less time by (%)");
}

void chart_by_threads(FILE *page, const Finding *findings, size_t count) {
    Chart chart = {"Threads", "Saved by halving the phase (%)"};
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        Series *series = chart_series(&chart, LINE, phase_names[phase]);
        for (const Finding *finding = findings; finding < findings + count; finding++)
            series_add(series, point_in_percent((double)finding->profile->settings->threads,
                                                finding->profile->phases[phase]->curve[HALF]));
    }
    chart_write(page, &chart);
}

static const char *account_colour(int account) {
    return account < PHASE_COUNT     ? html_colour(account)
           : account == ACCOUNT_WAIT ? "#d8dde4"
                                     : "#566070";
}

/* A worker's timeline by accounts: the parts of a phase are far too brief to draw. */
typedef struct {
    size_t count;
    causal_span spans[MOST_LANE_SPANS];
} Lane;

static Lane lane_of(const lineal_profile *profile, int worker) {
    Lane lane = {0};
    size_t count;
    const causal_span *spans = causal_timeline(profile->profiler, worker, &count);
    for (size_t i = 0; i < count; i++) {
        const int phase = spans[i].phase;
        const int account = phase < 0             ? ACCOUNT_WAIT + phase - CAUSAL_WAIT
                            : phase < PHASE_COUNT ? phase
                                                  : phase_parents[phase];
        if (lane.count && lane.spans[lane.count - 1].phase == account)
            lane.spans[lane.count - 1].end = spans[i].end;
        else if (lane.count == MOST_LANE_SPANS)
            break;
        else if (lane.count || phase >= 0)
            lane.spans[lane.count++] = (causal_span){spans[i].start, spans[i].end, account};
    }
    return lane;
}

static void write_lane(FILE *page, const Lane *lane, int worker, causal_span window) {
    const double scale = LANE_WIDTH / (double)(window.end - window.start);
    fprintf(page, "<text y='%d'>worker %d</text>\n", worker * LANE_HEIGHT + 14, worker);
    for (const causal_span *span = lane->spans; span < lane->spans + lane->count; span++) {
        const uint64_t start = MAX(span->start, window.start), end = MIN(span->end, window.end);
        if (start < end)
            fprintf(page,
                    "<rect x='%.2f' y='%d' width='%.2f' height='%d' fill='%s'><title>%s "
                    "%s</title></rect>\n",
                    LANE_LEFT + (double)(start - window.start) * scale, worker * LANE_HEIGHT,
                    (double)(end - start) * scale, LANE_HEIGHT - 4, account_colour(span->phase),
                    account_names[span->phase], phrase_seconds((double)(end - start) * 1e-9).text);
    }
}

/* It runs from when the first worker starts to work, to when the first one's record ends. */
void chart_timeline(FILE *page, const lineal_profile *profile) {
    const int lanes = (int)MIN(profile->settings->threads, MOST_LANES),
              foot = lanes * LANE_HEIGHT + 14;
    causal_span window = {UINT64_MAX, UINT64_MAX};
    for (int worker = 0; worker < lanes; worker++) {
        const Lane lane = lane_of(profile, worker);
        if (!lane.count)
            return;
        window = (causal_span){MIN(window.start, lane.spans->start),
                               MIN(window.end, lane.spans[lane.count - 1].end)};
    }
    if (window.end <= window.start)
        return;
    fputs("<h3>Worker timeline, without delays</h3>\n<p>", page);
    for (int account = 0; account < ACCOUNT_MIGRATE; account++)
        html_legend_item(page, account_colour(account), account_names[account]);
    fprintf(page, "</p>\n<svg class='timeline' role='img' viewBox='0 0 860 %d'>\n", foot + 6);
    for (int worker = 0; worker < lanes; worker++) {
        const Lane lane = lane_of(profile, worker);
        write_lane(page, &lane, worker, window);
    }
    fprintf(page,
            "<text x='%d' y='%d'>0</text><text x='%d' y='%d' text-anchor='end'>%s</text></svg>\n",
            LANE_LEFT, foot, LANE_LEFT + LANE_WIDTH, foot,
            phrase_seconds((double)(window.end - window.start) * 1e-9).text);
}
