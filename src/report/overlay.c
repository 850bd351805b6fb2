/* The figures of several results side by side. */
#include "report/overlay.h"

#include "base/common.h"
#include "report/chart.h"
#include "report/terminal.h"
#include <math.h>

/* One series of one figure, across the results. The first result says which there are. */
typedef struct {
    const json_t *results, *figure;
    const char *series;
} Overlay;

static const json_t *figures_of(const json_t *results, size_t index) {
    return json_object_get(json_array_get(results, index), "figures");
}

static const json_t *points_of(const Overlay *overlay, size_t result) {
    size_t index;
    const json_t *figure;
    json_array_foreach(figures_of(overlay->results, result), index, figure) {
        if (!strcmp(json_text_at(figure, "title"), json_text_at(overlay->figure, "title")))
            return json_object_get(json_object_get(figure, "series"), overlay->series);
    }
    return NULL;
}

/* The point at the least x above `after` in any result, or NULL. */
static const json_t *next_row(const Overlay *overlay, const json_t *after) {
    const double last = after ? json_number_at(after, "x") : -INFINITY;
    const json_t *next = NULL, *point;
    size_t index;
    for (size_t result = 0; result < json_array_size(overlay->results); result++)
        json_array_foreach(points_of(overlay, result), index, point) {
            const double x = json_number_at(point, "x");
            next = x > last && (!next || x < json_number_at(next, "x")) ? point : next;
        }
    return next;
}

static const json_t *point_at(const Overlay *overlay, size_t result, const json_t *row) {
    const json_t *point;
    size_t index;
    json_array_foreach(points_of(overlay, result), index, point) {
        if (json_number_at(point, "x") == json_number_at(row, "x"))
            return point;
    }
    return NULL;
}

static Phrase phrase_row(const json_t *row) {
    return *json_text_at(row, "name") ? PHRASE("%s", json_text_at(row, "name"))
                                      : PHRASE("%.10g", json_number_at(row, "x"));
}

/* With its ratio to the first result. */
static Phrase phrase_cell(const Overlay *overlay, size_t result, const json_t *row) {
    const double value = json_number_at(point_at(overlay, result, row), "value");
    const double first = json_number_at(point_at(overlay, 0, row), "value");
    Phrase cell = isnan(value) ? PHRASE("-") : PHRASE("%.4g", value);
    if (result && value > 0 && first > 0)
        phrase_add(&cell, " (%.2fx)", value / first);
    return cell;
}

static void print_series(FILE *stream, const Overlay *overlay) {
    for (const json_t *row = NULL; (row = next_row(overlay, row));) {
        print_text(stream, PHRASE("%-14s%11s", overlay->series, phrase_row(row).text).text);
        for (size_t result = 0; result < json_array_size(overlay->results); result++)
            fprintf(stream, " %17s", phrase_cell(overlay, result, row).text);
        fputc('\n', stream);
    }
}

#define FOR_EACH_SERIES(overlay)                                                                   \
    for (void *at = json_object_iter(json_object_get((overlay).figure, "series"));                 \
         ((overlay).series = json_object_iter_key(at));                                            \
         at = json_object_iter_next(json_object_get((overlay).figure, "series"), at))

void print_overlay(FILE *stream, const json_t *results) {
    Overlay overlay = {results};
    size_t index;
    json_array_foreach(figures_of(results, 0), index, overlay.figure) {
        print_line(stream, json_text_at(overlay.figure, "title"));
        print_text(stream, PHRASE("%25s", json_text_at(overlay.figure, "x")).text);
        for (size_t result = 0; result < json_array_size(results); result++)
            fprintf(stream, " %17s", PHRASE("[%zu]", result + 1).text);
        fputc('\n', stream);
        FOR_EACH_SERIES(overlay) {
            print_series(stream, &overlay);
        }
        fputc('\n', stream);
    }
}

static void write_lines(FILE *stream, const Overlay *overlay, size_t result) {
    static const char *const numbers[] = {"value", "low", "high"};
    const json_t *point;
    size_t index;
    json_array_foreach(points_of(overlay, result), index, point) {
        const Phrase row = phrase_row(point);
        const char *const texts[] = {json_text_at(json_array_get(overlay->results, result), "name"),
                                     json_text_at(overlay->figure, "title"), overlay->series,
                                     row.text};
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            fputs(i ? "," : "", stream);
            write_cell(stream, texts[i]);
        }
        for (size_t i = 0; i < COUNT_OF(numbers); i++) {
            const double value = json_number_at(point, numbers[i]);
            fprintf(stream, isnan(value) ? "," : ",%.9g", value);
        }
        fputc('\n', stream);
    }
}

void csv_of_overlay(FILE *stream, const json_t *results) {
    fputs("result,figure,series,x,value,low,high\n", stream);
    Overlay overlay = {results};
    size_t index;
    for (size_t result = 0; result < json_array_size(results); result++)
        json_array_foreach(figures_of(results, result), index, overlay.figure) {
            FOR_EACH_SERIES(overlay) {
                write_lines(stream, &overlay, result);
            }
        }
}

static void add_curve(Chart *chart, const Overlay *overlay, size_t result) {
    Series *series =
        chart_series(chart, LINE, json_text_at(json_array_get(overlay->results, result), "name"));
    const json_t *point;
    size_t index;
    json_array_foreach(points_of(overlay, result), index, point) {
        const double value = json_number_at(point, "value");
        if (fabs(value) < 1e30 && fabs(json_number_at(point, "x")) < 1e30)
            series_add(series,
                       (ChartPoint){json_number_at(point, "x"), value,
                                    fmax(fmin(json_number_at(point, "low"), value), -1e30),
                                    fmin(fmax(json_number_at(point, "high"), value), 1e30)});
    }
}

/* A chart has few colours. More results take more charts, each with the first. */
static void write_charts(FILE *page, const Overlay *overlay) {
    const char *across = json_text_at(overlay->figure, "x");
    const bool in_bytes =
        !strcmp(across, "size") && json_number_at(next_row(overlay, NULL), "x") >= 1;
    const size_t count = json_array_size(overlay->results);
    size_t result = 1;
    do {
        Chart chart = {across, overlay->series, in_bytes ? SCALE_BYTES : SCALE_PLAIN};
        add_curve(&chart, overlay, 0);
        while (result < count && chart.count < MOST_SERIES)
            add_curve(&chart, overlay, result++);
        chart_write(page, &chart);
        chart_write_link(page, &chart, json_text_at(overlay->figure, "title"));
    } while (result < count);
}

static void write_table(FILE *page, const Overlay *overlay, bool open) {
    fprintf(page, "<details%s>", open ? " open" : "");
    html_element(page, "summary", overlay->series);
    fputs("<div class='wide'><table><tr>", page);
    html_element(page, "th", json_text_at(overlay->figure, "x"));
    for (size_t result = 0; result < json_array_size(overlay->results); result++)
        html_element(page, "th", json_text_at(json_array_get(overlay->results, result), "name"));
    for (const json_t *row = NULL; (row = next_row(overlay, row));) {
        fputs("</tr><tr>", page);
        html_element(page, "td", phrase_row(row).text);
        for (size_t result = 0; result < json_array_size(overlay->results); result++)
            html_element(page, "td", phrase_cell(overlay, result, row).text);
    }
    fputs("</tr></table></div></details>\n", page);
}

void html_of_overlay(FILE *page, const json_t *results) {
    Overlay overlay = {results};
    size_t index;
    json_array_foreach(figures_of(results, 0), index, overlay.figure) {
        html_element(page, "h2", json_text_at(overlay.figure, "title"));
        html_element(page, "p class='note'", json_text_at(overlay.figure, "y"));
        FOR_EACH_SERIES(overlay) {
            const bool named = *json_text_at(next_row(&overlay, NULL), "name");
            if (!named)
                write_charts(page, &overlay);
            write_table(page, &overlay, named);
        }
    }
}
