/* The pictures in the page of a causal study. */
#include "report/study.h"

#include "report/profile.h"
#include "report/run.h"

enum { LONGEST_NAME = 72 };

Curve curve_of(const json_t *points) {
    Curve curve;
    for (size_t step = 0; step < LINEAL_SPEEDUPS; step++) {
        const json_t *point = json_array_get(points, step);
        curve.steps[step] =
            (lineal_estimate){json_number_at(point, "saved"), json_number_at(point, "low"),
                              json_number_at(point, "high")};
    }
    return curve;
}

static void add_curve(Chart *chart, const char *name, const json_t *points) {
    chart_add_curve(chart, phrase_start(name, LONGEST_NAME).text, curve_of(points).steps);
}

void chart_rows(FILE *page, json_t *rows, const char *key, const char *noun, const char *y_label) {
    const Phrase label = PHRASE("The %s takes less time by (%%)", noun);
    Chart chart = {label.text, y_label};
    const char *name;
    json_t *row;
    json_object_foreach(rows, name, row) {
        if (chart.count == MOST_SERIES) {
            chart_write(page, &chart);
            chart.count = 0;
        }
        add_curve(&chart, name, json_object_get(row, key));
    }
    chart_write(page, &chart);
}

/* The marked line is the one that takes most of the row's time. */
static void write_source(FILE *page, const json_t *source) {
    const double first = json_number_at(source, "first_line"),
                 marked = json_number_at(source, "line");
    fputs("<div class='source'>", page);
    html_element(page, "p class='axis'",
                 PHRASE("%.400s:%.0f", json_text_at(source, "file"), marked).text);
    const json_t *lines = json_object_get(source, "text");
    fputs(json_array_size(lines) ? "<pre>" : "", page);
    for (size_t index = 0; index < json_array_size(lines); index++) {
        const char *text = json_string_value(json_array_get(lines, index));
        const double number = first + (double)index;
        html_element(page, number == marked ? "mark" : "span",
                     PHRASE("%4.0f  %.400s", number, text ? text : "").text);
    }
    fputs(json_array_size(lines) ? "</pre></div>\n" : "</div>\n", page);
}

void chart_sources(FILE *page, json_t *rows, const char *noun) {
    const Phrase label = PHRASE("The %s takes less time by (%%)", noun);
    const char *name;
    json_t *row;
    json_object_foreach(rows, name, row) {
        const json_t *source = json_object_get(row, "source"),
                     *curve = json_object_get(row, "curve");
        if (!source || !json_array_size(curve))
            continue;
        html_element(
            page, "h3",
            PHRASE("The %s %s%.250s", noun, json_object_get(row, "call") ? "in " : "", name).text);
        fputs("<div class='beside'><div>", page);
        Chart chart = {label.text, "The program takes less time by (%)", .narrow = true};
        add_curve(&chart, name, curve);
        chart_write(page, &chart);
        fputs("</div>", page);
        write_source(page, source);
        fputs("</div>\n", page);
    }
}
