/* A causal study of another program, for a terminal or a page. */
#include "report/study.h"

#include "base/common.h"
#include "report/json.h"
#include "report/profile.h"
#include "report/run.h"

enum { LEAST_NAME_WIDTH = 8, MOST_NAME_WIDTH = 36 };

/* A study holds each kind of row under the plural. */
static const char *const nouns[] = {"phase", "function", "line", "wait"};

static json_t *rows_of(const json_t *study, const char *noun) {
    return json_object_get(study, PHRASE("%ss", noun).text);
}

bool is_study(const json_t *study) {
    return !strcmp(json_text_at(study, "format"), "causal-study") &&
           (json_is_object(rows_of(study, "phase")) || json_is_object(rows_of(study, "function")));
}

/* On a terminal a long name keeps its end, where functions differ. */
static Phrase label_of(const Document *document, const char *name, const json_t *row) {
    const char *parent = json_text_at(row, "parent"), *call = json_text_at(row, "call");
    const Phrase label = PHRASE(*parent ? "%.250s, in %.100s"
                                : *call ? "%.250s (%.100s)"
                                        : "%.250s",
                                name, *parent ? parent : call);
    const size_t length = strlen(label.text);
    if (document->html || length <= MOST_NAME_WIDTH)
        return label;
    const char *end = label.text + length - (MOST_NAME_WIDTH - strlen("..."));
    while ((*end & 0xc0) == 0x80)
        end++;
    return PHRASE("...%s", end);
}

/* All tables have the same, so that their columns line up. */
static int name_width(const Document *document, const json_t *study) {
    int width = LEAST_NAME_WIDTH;
    const char *name;
    json_t *row;
    for (size_t kind = 0; kind < COUNT_OF(nouns); kind++)
        json_object_foreach(rows_of(study, nouns[kind]), name, row) {
            width = MAX(width, (int)strlen(label_of(document, name, row).text) + 2);
        }
    return MIN(width, MOST_NAME_WIDTH + 2);
}

static bool has_curves(json_t *rows) {
    bool any = false;
    const char *name;
    json_t *row;
    json_object_foreach(rows, name, row) {
        any |= json_array_size(json_object_get(row, "curve")) > 0;
    }
    return any;
}

static double share_of(const json_t *study, const json_t *row) {
    return json_object_get(row, "call")
               ? json_number_at(row, "seconds") / json_number_at(study, "unit_seconds")
               : json_number_at(row, "cpu_share");
}

/* Rows with no curves show only their shares. Returns whether it showed any curve. */
static bool write_rows(Document *document, const json_t *study, const char *noun) {
    json_t *rows = rows_of(study, noun), *row;
    const bool waits = !strcmp(noun, "wait"), curves = has_curves(rows);
    int widths[] = {-name_width(document, study), CURVE_COLUMNS};
    if (!json_object_size(rows) ||
        isnan(share_of(study, json_object_iter_value(json_object_iter(rows)))))
        return false;
    document_heading(
        document,
        curves
            ? PHRASE("If this %s took less time, how much less would the program take?", noun).text
        : waits ? "Where it waits"
                : "Where the CPU time goes");
    if (document->html)
        chart_rows(document->stream, rows, "curve", noun, "The program takes less time by (%)");
    widths[2] = curves ? widths[2] : 0;
    table_open(document, widths, waits ? "in %\twaiting\t" CURVE_STEP_HEADINGS : CURVE_HEADINGS);
    const char *name;
    json_object_foreach(rows, name, row) {
        write_curve_row(document, label_of(document, name, row).text, share_of(study, row),
                        curve_of(json_object_get(row, "curve")).steps);
    }
    table_close(document);
    return curves;
}

static void write_latency(Document *document, const json_t *study, const char *point,
                          const char *key, const char *words) {
    json_t *rows = json_object_get(json_object_get(study, "latency"), point), *row;
    const double usual =
        json_number_at(json_object_get(json_object_get(study, "latency_seconds"), point), key);
    if (!json_object_size(rows) || isnan(usual))
        return;
    document_heading(
        document,
        PHRASE("The %s of %.120s is %s. If this took less time, how much lower would that be?",
               words, point, phrase_seconds(usual).text)
            .text);
    if (document->html)
        chart_rows(document->stream, rows, key, "row", PHRASE("The %s falls by (%%)", words).text);
    int widths[] = {-name_width(document, study), CURVE_COLUMNS};
    widths[COUNT_OF(widths) - 2] = 0;
    table_open(document, widths, "in %\t\t" CURVE_STEP_HEADINGS);
    const char *name;
    json_object_foreach(rows, name, row) {
        write_curve_row(document, label_of(document, name, row).text, NAN,
                        curve_of(json_object_get(row, key)).steps);
    }
    table_close(document);
}

/* The verdict of a study that failed its check has the warning in it. */
static void write_conclusion(const Document *document, const json_t *study) {
    size_t index;
    json_t *warning;
    const char *verdict = json_text_at(study, "verdict");
    fputc('\n', document->stream);
    document_paragraph(document, VERDICT, verdict);
    json_array_foreach(json_object_get(study, "warnings"), index, warning) {
        if (json_is_string(warning) && !strstr(verdict, json_string_value(warning)))
            document_paragraph(document, WARNING, json_string_value(warning));
    }
}

/* The conclusion goes at the top of a page, and at the end on a terminal. */
void write_study(Document *document, const json_t *study) {
    if (*json_text_at(study, "method"))
        document_paragraph(document, PLAIN_TEXT, json_text_at(study, "method"));
    if (document->html)
        write_conclusion(document, study);
    bool curves = false;
    for (size_t kind = 0; kind < COUNT_OF(nouns); kind++)
        curves |= write_rows(document, study, nouns[kind]);
    const char *point;
    json_t *rows;
    json_object_foreach(json_object_get(study, "latency"), point, rows) {
        write_latency(document, study, point, "p50", "median latency");
        write_latency(document, study, point, "p99", "99th percentile of the latency");
    }
    if (curves)
        document_paragraph(document, NOTE,
                           json_is_false(json_object_get(study, "self"))
                               ? "Intervals are 95%. A row includes what it calls."
                               : "Intervals are 95%.");
    for (size_t kind = 0; document->html && kind < COUNT_OF(nouns); kind++)
        chart_sources(document->stream, rows_of(study, nouns[kind]), nouns[kind]);
    if (!document->html)
        write_conclusion(document, study);
}
