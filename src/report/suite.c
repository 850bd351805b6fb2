/* A benchmark suite's figures as text, JSON and HTML. */
#include "report/suite.h"

#include "report/chart.h"
#include "report/terminal.h"
#include <math.h>

static Phrase phrase_x(const Figure *figure, size_t row) {
    if (figure->row_names[row])
        return PHRASE("%s", figure->row_names[row]);
    return figure->x_is_bytes ? phrase_bytes(figure->x[row]) : PHRASE("%g", figure->x[row]);
}

static Phrase phrase_datum(const Datum *datum) {
    double value = datum_median(datum).value;
    if (datum->count && fabs(value) < 1 && fabs(value) >= 1e-4)
        return PHRASE("%.3g", value);
    const int decimals = fabs(value) < 10 ? 2 : 1;
    return PHRASE(datum->count ? "%.*f" : "-", value == round(value) ? 0 : decimals, value);
}

void print_suite(FILE *stream, const Suite *suite) {
    for (const Figure *figure = suite->figures; figure < suite->figures + suite->count; figure++) {
        int width = figure->columns > 4 ? 13 : 15;
        fprintf(stream, "\n%s\n%s\n%11s", figure->title.text, figure->y_label, figure->x_label);
        for (size_t column = 0; column < figure->columns; column++)
            fprintf(stream, "%*s", width, figure->headings[column].name);
        for (size_t row = 0; row < figure->rows; row++) {
            fprintf(stream, "\n%11s", phrase_x(figure, row).text);
            for (size_t column = 0; column < figure->columns; column++)
                fprintf(stream, "%*s", width, phrase_datum(&figure->data[row][column]).text);
            const lineal_estimate first = datum_median(figure->data[row]);
            if (figure->shows_interval && first.low < first.high)
                fprintf(stream, "   %s %.3g to %.3g", figure->headings->name, first.low,
                        first.high);
        }
        fputc('\n', stream);
        if (*figure->finding.text)
            print_paragraph(stream, "", figure->finding.text);
    }
}

static json_t *json_of_figure(const Figure *figure) {
    json_t *series = json_object();
    for (size_t column = 0; column < figure->columns; column++) {
        json_t *points = json_array();
        for (size_t row = 0; row < figure->rows; row++) {
            const Datum *datum = &figure->data[row][column];
            json_t *point =
                json_pack("{sf ss* so}", "x", figure->x[row], "name", figure->row_names[row],
                          "samples", json_series(datum->samples, datum->count));
            json_array_append_new(points, json_with_estimate(point, "value", datum_median(datum)));
        }
        json_object_set_new(series, figure->headings[column].name, points);
    }
    return json_pack("{ss ss ss ss so}", "title", figure->title.text, "x", figure->x_label, "y",
                     figure->y_label, "finding", figure->finding.text, "series", series);
}

json_t *json_of_suite(const Suite *suite) {
    json_t *figures = json_array();
    for (size_t i = 0; i < suite->count; i++)
        json_array_append_new(figures, json_of_figure(&suite->figures[i]));
    return figures;
}

json_t *json_of_standard(const Suite *suite) {
    const StandardResult *result = &suite->standard;
    json_t *workloads = json_array();
    for (size_t i = 0; i < STANDARD_WORKLOADS; i++)
        for (size_t row = 0; row < suite->figures[i].rows; row++) {
            const Datum *data = suite->figures[i].data[row];
            if (!data->count)
                continue;
            json_t *entry =
                json_pack("{ss si sf ss ss?}", "name", result->workloads[i].name, "threads",
                          (int)suite->figures[i].x[row], "quiet_seconds",
                          *data[STANDARD_QUIET].samples, "digest", result->workloads[i].digest,
                          "limiting_phase", result->workloads[i].limiting_phase);
            json_array_append_new(workloads,
                                  json_with_estimate(entry, "seconds", datum_median(data)));
        }
    return json_pack("{si so so so}", "suite_version", STANDARD_VERSION, "score",
                     json_finite(result->score), "noise", json_finite(result->noise), "workloads",
                     workloads);
}

static void write_chart(FILE *page, const Figure *figure) {
    Chart chart = {figure->x_label, figure->y_label,
                   figure->x_is_bytes ? SCALE_BYTES : SCALE_PLAIN};
    for (size_t column = 0; column < figure->columns; column++) {
        const Heading *heading = &figure->headings[column];
        Series *series =
            heading->style == NOT_PLOTTED
                ? NULL
                : chart_series(&chart, heading->style == THEORY ? DASHES : LINE, heading->name);
        for (size_t row = 0; series && row < figure->rows - figure->unplotted_rows; row++) {
            lineal_estimate median = datum_median(&figure->data[row][column]);
            series_add(series, (ChartPoint){figure->x[row], median.value, median.low, median.high});
        }
    }
    chart_write(page, &chart);
}

static double largest_median(const Figure *figure) {
    double largest = 0;
    for (size_t row = 0; row < figure->rows; row++)
        for (size_t column = 0; column < figure->columns; column++)
            largest = fmax(largest, datum_median(&figure->data[row][column]).value);
    return largest;
}

/* Named rows have no chart, so their cells are drawn as bars. */
static void write_table(FILE *page, const Figure *figure) {
    const double full = *figure->row_names ? largest_median(figure) : INFINITY;
    fprintf(page, "<details%s><summary>Medians, with 95%% intervals: ",
            *figure->row_names ? " open" : "");
    html_text(page, figure->y_label);
    fputs("</summary><table><tr>", page);
    html_element(page, "th", figure->x_label);
    for (size_t column = 0; column < figure->columns; column++)
        html_element(page, "th", figure->headings[column].name);
    for (size_t row = 0; row < figure->rows; row++) {
        fprintf(page, "</tr>\n<tr><td>%s", phrase_x(figure, row).text);
        for (size_t column = 0; column < figure->columns; column++) {
            const lineal_estimate median = datum_median(&figure->data[row][column]);
            fprintf(page, "<td style='background:linear-gradient(90deg,#b3d5e8 %.0f%%,#fff0 0)'>%s",
                    fmax(100 * median.value / full, 0),
                    phrase_datum(&figure->data[row][column]).text);
            if (median.low < median.high)
                fprintf(page, " <small class='note'>%.3g to %.3g</small>", median.low, median.high);
        }
    }
    fputs("</tr></table></details>\n", page);
}

void html_of_suite(FILE *page, const Suite *suite) {
    for (size_t i = 0; i < suite->warning_count; i++)
        html_element(page, "p class='warning'", suite->warnings[i].text);
    for (const Figure *figure = suite->figures; figure < suite->figures + suite->count; figure++) {
        html_element(page, "h2", figure->title.text);
        if (*figure->finding.text)
            html_element(page, "p class='verdict'", figure->finding.text);
        if (!*figure->row_names)
            write_chart(page, figure);
        write_table(page, figure);
    }
}
