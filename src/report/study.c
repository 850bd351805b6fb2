/* A causal study of another program, for a terminal or a page. */
#include "report/study.h"

#include "base/common.h"
#include "report/json.h"
#include "report/profile.h"
#include "report/run.h"

enum { LEAST_NAME_WIDTH = 8, MOST_NAME_WIDTH = 36 };

static const char *noun_of(const json_t *study) {
    return json_object_get(study, "functions") ? "function" : "phase";
}

static json_t *phases_of(const json_t *study) {
    return json_object_get(study, PHRASE("%ss", noun_of(study)).text);
}

bool is_study(const json_t *study) {
    return !strcmp(json_text_at(study, "format"), "causal-study") &&
           json_is_object(phases_of(study));
}

static lineal_estimate saving_at(const json_t *phase, int step) {
    const json_t *point = json_array_get(json_object_get(phase, "curve"), (size_t)step);
    return (lineal_estimate){json_number_at(point, "saved"), json_number_at(point, "low"),
                             json_number_at(point, "high")};
}

static void chart_study(FILE *page, const json_t *study) {
    const Phrase label = PHRASE("The %s takes less time by (%%)", noun_of(study));
    Chart chart = {label.text, "The program takes less time by (%)"};
    const char *name;
    json_t *phase;
    json_object_foreach(phases_of(study), name, phase) {
        if (chart.count == MOST_SERIES) {
            chart_write(page, &chart);
            memset(chart.series, 0, sizeof chart.series);
            chart.count = 0;
        }
        Series *series = chart_series(&chart, LINE, phrase_start(name, 2 * MOST_NAME_WIDTH).text);
        for (int step = 0; step < LINEAL_SPEEDUPS; step++)
            series_add(series,
                       point_in_percent(100.0 * step / LINEAL_SPEEDUPS, saving_at(phase, step)));
    }
    chart_write(page, &chart);
}

/* On a terminal a long name keeps its end, where functions differ. */
static Phrase label_of(const Document *document, const char *name, const json_t *phase) {
    const char *parent = json_text_at(phase, "parent");
    const Phrase label = PHRASE(*parent ? "%.250s, in %.100s" : "%.250s", name, parent);
    const size_t length = strlen(label.text);
    if (document->html || length <= MOST_NAME_WIDTH)
        return label;
    const char *end = label.text + length - (MOST_NAME_WIDTH - strlen("..."));
    while ((*end & 0xc0) == 0x80)
        end++;
    return PHRASE("...%s", end);
}

static void write_curves(Document *document, const json_t *study) {
    int widths[] = {-LEAST_NAME_WIDTH, CURVE_COLUMNS};
    const char *name;
    json_t *phase;
    json_object_foreach(phases_of(study), name, phase) {
        if (isnan(json_number_at(phase, "cpu_share")))
            return;
        *widths = -MIN(MAX(-*widths, (int)strlen(label_of(document, name, phase).text) + 2),
                       MOST_NAME_WIDTH + 2);
    }
    document_heading(
        document,
        PHRASE("If this %s took less time, how much less would the program take?", noun_of(study))
            .text);
    if (document->html)
        chart_study(document->stream, study);
    table_open(document, widths, CURVE_HEADINGS);
    json_object_foreach(phases_of(study), name, phase) {
        lineal_estimate curve[LINEAL_SPEEDUPS];
        for (int step = 0; step < LINEAL_SPEEDUPS; step++)
            curve[step] = saving_at(phase, step);
        write_curve_row(document, label_of(document, name, phase).text,
                        json_number_at(phase, "cpu_share"), curve);
    }
    table_close(document);
    document_paragraph(document, NOTE, "Intervals are 95%.");
}

static void write_conclusion(const Document *document, const json_t *study) {
    size_t index;
    json_t *warning;
    fputc('\n', document->stream);
    document_paragraph(document, VERDICT, json_text_at(study, "verdict"));
    json_array_foreach(json_object_get(study, "warnings"), index, warning) {
        if (json_is_string(warning))
            document_paragraph(document, WARNING, json_string_value(warning));
    }
}

/* The conclusion goes at the top of a page, and at the end on a terminal. */
void write_study(Document *document, const json_t *study) {
    if (*json_text_at(study, "method"))
        document_paragraph(document, PLAIN_TEXT, json_text_at(study, "method"));
    if (document->html)
        write_conclusion(document, study);
    write_curves(document, study);
    if (!document->html)
        write_conclusion(document, study);
}
