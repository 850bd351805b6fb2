/* Forecasts of a run on many workers, as text, JSON and HTML. */
#include "report/forecast.h"

#include "base/common.h"
#include <inttypes.h>
#include <math.h>

#define EACH_FORECAST(forecast, all)                                                               \
    for (const lineal_forecast *const *at = (all)->at, *(forecast) = NULL;                         \
         at < (all)->at + (all)->count && ((forecast) = *at); at++)

static Phrase describe_blind_spots(const lineal_forecasts *all) {
    Phrase said = PHRASE(
        "A forecast is no measurement. It cannot see memory bandwidth, shared caches, data that "
        "moves between cores, SMT or falling clock rates, so a real machine will mostly do worse. "
        "Its interval covers only the noise of timing. Barriers and steals are charged %s for each "
        "cache line, %s.",
        phrase_seconds(all->transfer_seconds).text,
        all->transfer_measured ? "as measured here"
                               : "a usual value, since two CPUs were not free");
    bool shares_cores = false;
    EACH_FORECAST (forecast, all)
        shares_cores |= all->cores && forecast->threads > all->cores;
    if (shares_cores)
        phrase_add(&said,
                   " That machine has only %u cores, and each worker is forecast to have one.",
                   all->cores);
    return said;
}

static Phrase describe_basis(const lineal_forecasts *all) {
    return PHRASE("Played generations %" PRId64 " to %" PRId64
                  "%s, %zu time%s; one thread takes %s.",
                  all->first_generation, all->last_generation, all->whole ? "" : " of a longer run",
                  all->passes, plural(all->passes), phrase_seconds(all->seconds).text);
}

static Phrase phrase_speedup(const Document *document, lineal_estimate speedup) {
    const int decimals = speedup.value < 10 ? 2 : 1;
    Phrase said = PHRASE(isnan(speedup.value) ? "-" : "%.*f", decimals, speedup.value);
    if (!isnan(speedup.high))
        phrase_add(&said, document->html ? " ± %.*f" : " +-%.*f", decimals,
                   speedup.high - speedup.value);
    return said;
}

static double error_of(const lineal_forecast *forecast) {
    return forecast->speedup.value / forecast->measured.value - 1;
}

static void chart_speedups(FILE *page, const lineal_forecasts *all) {
    Chart chart = {"Workers", "Times the speed of one thread"};
    Series *series[] = {chart_series(&chart, LINE, "forecast"),
                        chart_series(&chart, RING, "measured"),
                        chart_series(&chart, DASHES, "ideal")};
    for (size_t kind = 0; kind < COUNT_OF(series); kind++)
        series_add(series[kind], (ChartPoint){1, 1, 1, 1});
    EACH_FORECAST (forecast, all) {
        const double x = forecast->threads;
        const lineal_estimate values[] = {forecast->speedup, forecast->measured, {x, x, x}};
        for (size_t kind = 0; kind < COUNT_OF(series); kind++)
            series_add(series[kind],
                       (ChartPoint){x, values[kind].value, values[kind].low, values[kind].high});
    }
    chart_write(page, &chart);
}

static void write_speedups(Document *document, const lineal_forecasts *all) {
    static const int widths[] = {9, 14, 14, 9, 12, 14, 0};
    if (document->html)
        chart_speedups(document->stream, all);
    table_open(document, widths, "workers\tforecast\tmeasured\terror\tmemory\tbandwidth");
    EACH_FORECAST (forecast, all)
        table_row(
            document,
            PHRASE(
                "%u\t%s\t%s\t%s\t%s\t%s/s", forecast->threads,
                phrase_speedup(document, forecast->speedup).text,
                phrase_speedup(document, forecast->measured).text,
                PHRASE(isnan(error_of(forecast)) ? "-" : "%+.1f%%", 100 * error_of(forecast)).text,
                phrase_bytes(forecast->memory).text, phrase_bytes(forecast->bandwidth).text)
                .text);
    table_close(document);
}

static void write_losses(Document *document, const lineal_forecasts *all) {
    static const int widths[] = {9, 8, 11, 10, 14, 12, 13, 0};
    document_heading(document, "Forecast of where the workers' time goes (%)");
    table_open(document, widths,
               "workers\tuseful\timbalance\tbarriers\tserial steps\tlost reuse\tslower work");
    EACH_FORECAST (forecast, all)
        table_row(document, PHRASE("%u\t%.1f\t%.1f\t%.1f\t%.1f\t%.1f\t%.1f", forecast->threads,
                                   100 * forecast->speedup.value / forecast->threads,
                                   100 * forecast->imbalance, 100 * forecast->barriers,
                                   100 * forecast->serial, 100 * forecast->lost_reuse,
                                   100 * forecast->slower_work)
                                .text);
    table_close(document);
}

static const lineal_forecast *largest(const lineal_forecasts *all) {
    const lineal_forecast *most = *all->at;
    EACH_FORECAST (forecast, all)
        most = forecast->threads > most->threads ? forecast : most;
    return most;
}

static void write_savings(Document *document, const lineal_forecasts *all) {
    int widths[LINEAL_MOST_FORECASTS + 2] = {-12};
    Phrase headings = {"workers"};
    for (size_t i = 0; i < all->count; i++) {
        widths[i + 1] = 6;
        phrase_add(&headings, "\t%u", all->at[i]->threads);
    }
    document_heading(document, "Forecast of the time saved by halving a phase or part (%)");
    table_open(document, widths, headings.text);
    for (int index = 0; index >= 0; index = phase_after(index)) {
        Phrase row = phrase_phase(index);
        EACH_FORECAST (forecast, all)
            phrase_add(&row, "\t%.1f", 100 * forecast->phases[index]->curve[HALF].value);
        if (largest(all)->phases[index]->cpu_share > 0)
            table_row(document, row.text);
    }
    table_close(document);
    if (!document->html)
        return;
    document_heading(document, PHRASE("Forecast curves on %u workers", largest(all)->threads).text);
    chart_curves(document->stream, largest(all)->phases);
}

static Phrase describe_forecast(const lineal_forecast *forecast) {
    const struct {
        const char *name;
        double share;
    } losses[] = {{"waiting for the slowest worker", forecast->imbalance},
                  {"barriers", forecast->barriers},
                  {"serial steps", forecast->serial},
                  {"lost reuse", forecast->lost_reuse},
                  {"work that runs slower in small pieces", forecast->slower_work}};
    size_t worst = 0;
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        worst = losses[i].share > losses[worst].share ? i : worst;
    Phrase said = PHRASE("The forecast for %u worker%s is %.1f times the speed of one thread.",
                         forecast->threads, plural(forecast->threads), forecast->speedup.value);
    if (losses[worst].share >= 0.01)
        phrase_add(&said, " The largest loss, %.0f%% of their time, is to %s.",
                   100 * losses[worst].share, losses[worst].name);
    const lineal_phase *limit = forecast->limiting_phase, *part = forecast->limiting_part;
    if (!limit)
        return *phrase_add(&said, " No phase would clearly limit the run.");
    phrase_add(&said, " The %s phase would limit the run: halving it would save %.0f%%",
               limit->name, 100 * limit->curve[HALF].value);
    if (part)
        phrase_add(&said, ", and its part %s alone %.0f%%", part->name,
                   100 * part->curve[HALF].value);
    return *phrase_add(&said, ".");
}

void write_forecasts(Document *document, const lineal_forecasts *forecasts) {
    if (!forecasts)
        return;
    fputs(document->html ? "<h2>Forecast of the speedup</h2>\n" : "\nForecast of the speedup\n",
          document->stream);
    document_paragraph(document, NOTE, describe_basis(forecasts).text);
    write_speedups(document, forecasts);
    write_losses(document, forecasts);
    write_savings(document, forecasts);
    fputc('\n', document->stream);
    document_paragraph(document, VERDICT, describe_forecast(largest(forecasts)).text);
    document_paragraph(document, PLAIN_TEXT, describe_blind_spots(forecasts).text);
}

static json_t *json_of_curves(const lineal_forecast *forecast) {
    json_t *curves = json_object();
    for (size_t index = 0; index < forecast->phase_count; index++) {
        json_t *curve = json_array();
        for (int step = 0; step < LINEAL_SPEEDUPS; step++)
            json_array_append_new(
                curve,
                json_with_estimate(json_pack("{sf}", "speedup", (double)step / LINEAL_SPEEDUPS),
                                   "saved", forecast->phases[index]->curve[step]));
        json_object_set_new(curves, forecast->phases[index]->name, curve);
    }
    return curves;
}

static json_t *json_of_forecast(const lineal_forecast *forecast) {
    const lineal_phase *limit = forecast->limiting_phase, *part = forecast->limiting_part;
    json_t *entry = json_with_estimate(json_pack("{si}", "threads", (int)forecast->threads),
                                       "speedup", forecast->speedup);
    json_object_update_new(
        entry, json_pack("{ss? ss? ss so? so s{so so so so so} so so so}", "limiting_phase",
                         limit ? limit->name : NULL, "limiting_part", part ? part->name : NULL,
                         "verdict", describe_forecast(forecast).text, "measured",
                         isnan(forecast->measured.value)
                             ? NULL
                             : json_with_estimate(json_object(), "speedup", forecast->measured),
                         "error", json_finite(error_of(forecast)), "lost", "imbalance",
                         json_finite(forecast->imbalance), "barriers",
                         json_finite(forecast->barriers), "serial", json_finite(forecast->serial),
                         "reuse", json_finite(forecast->lost_reuse), "slower_work",
                         json_finite(forecast->slower_work), "memory_bytes",
                         json_finite(forecast->memory), "bytes_per_second",
                         json_finite(forecast->bandwidth), "curves", json_of_curves(forecast)));
    return entry;
}

json_t *json_with_forecasts(json_t *object, const lineal_forecasts *forecasts) {
    if (!forecasts)
        return object;
    json_t *list = json_array();
    EACH_FORECAST (forecast, forecasts)
        json_array_append_new(list, json_of_forecast(forecast));
    json_object_update_new(
        object,
        json_pack("{so s{sI sb sI ss so so sb ss}}", "forecast", list, "forecast_basis",
                  "generations", (json_int_t)forecasts->last_generation, "whole_run",
                  forecasts->whole, "passes", (json_int_t)forecasts->passes, "digest",
                  forecasts->digest, "one_thread_seconds", json_finite(forecasts->seconds),
                  "transfer_seconds", json_finite(forecasts->transfer_seconds), "transfer_measured",
                  forecasts->transfer_measured, "limits", describe_blind_spots(forecasts).text));
    return object;
}
