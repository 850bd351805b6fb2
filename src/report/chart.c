/* Line charts with bands, and scatter plots, as inline SVG. */
#include "report/chart.h"

#include "base/common.h"
#include "report/html.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

/* In pixels. The last is the widest that a character of a label can be. */
enum { WIDTH = 860, HEIGHT = 356, TOP = 12, BOTTOM = 306, GAP = 8, CHARACTER = 9 };
enum { USUAL_STEPS = 9, LINE_HEIGHT = 20 };

typedef struct {
    FILE *page;
    const Chart *chart;
    Axis x, y;
    int left, right;
} Canvas;

static int width_of(const Chart *chart) {
    return chart->narrow ? WIDTH * 2 / 5 : WIDTH;
}

Series *chart_series(Chart *chart, SeriesStyle style, const char *name) {
    Series *series = &chart->series[chart->count++];
    *series = (Series){PHRASE("%s", name), style};
    return series;
}

void series_add(Series *series, ChartPoint point) {
    if (isfinite(point.x + point.y + point.low + point.high) && series->count < MOST_POINTS)
        series->points[series->count++] = point;
}

/* The margins follow the labels, and long labels get fewer ticks. Returns false without any point.
 */
static bool fit_axes(Canvas *canvas) {
    const Chart *chart = canvas->chart;
    double left = INFINITY, right = -INFINITY, low = INFINITY, high = -INFINITY,
           positive = INFINITY;
    for (const Series *series = chart->series; series < chart->series + chart->count; series++)
        for (const ChartPoint *point = series->points; point < series->points + series->count;
             point++) {
            left = fmin(left, point->x);
            right = fmax(right, point->x);
            low = fmin(low, point->low);
            high = fmax(high, point->high);
            positive = point->low > 0 ? fmin(positive, point->low) : positive;
        }
    if (left > right)
        return false;
    /* On a logarithmic axis, 0 is drawn at the foot, a decade below all else. */
    if (chart->y_scale == SCALE_LOG && isfinite(positive))
        canvas->y = axis_over(SCALE_LOG, fmax(positive / (low > 0 ? 1 : 10), 1e-280),
                              fmax(high, 1e-280), 0, USUAL_STEPS);
    else if (chart->y_scale == SCALE_TIGHT)
        canvas->y = axis_over(SCALE_TIGHT, low, high, 0, USUAL_STEPS);
    else
        canvas->y = axis_over(SCALE_PLAIN, fmin(low, 0), fmax(high, 0), 0, USUAL_STEPS);
    int steps = USUAL_STEPS;
    do {
        canvas->x = axis_over(chart->x_scale, left, right, chart->x_scale != SCALE_TIGHT, steps);
        const int overhang = canvas->x.longest_label * CHARACTER / 2;
        canvas->left = GAP + MAX(canvas->y.longest_label * CHARACTER, overhang);
        canvas->right = width_of(chart) - GAP - overhang;
    } while (--steps && (int)(canvas->x.count - 1) * (canvas->x.longest_label + 1) * CHARACTER >
                            canvas->right - canvas->left);
    return true;
}

static double across(const Canvas *canvas, double x) {
    return canvas->left + (canvas->right - canvas->left) * axis_position(&canvas->x, x);
}

static double down(const Canvas *canvas, double y) {
    return BOTTOM - (BOTTOM - TOP) * axis_position(&canvas->y, y);
}

static void write_axes(const Canvas *canvas) {
    FILE *page = canvas->page;
    for (size_t tick = 0; tick < canvas->y.count; tick++) {
        const double y = canvas->y.ticks[tick];
        fprintf(page,
                "<path d='M%d %.1fH%d' stroke='%s'/><text x='%d' y='%.1f' "
                "text-anchor='end'>%s</text>\n",
                canvas->left, down(canvas, y), canvas->right, y == 0 ? "#8a93a0" : "#e8ebef",
                canvas->left - GAP, down(canvas, y) + 4, axis_label(&canvas->y, tick).text);
    }
    for (size_t tick = 0; tick < canvas->x.count; tick++)
        fprintf(page, "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>\n",
                across(canvas, canvas->x.ticks[tick]), BOTTOM + 22,
                axis_label(&canvas->x, tick).text);
    html_element(page,
                 PHRASE("text x='%d' y='%d' text-anchor='middle'",
                        (canvas->left + canvas->right) / 2, HEIGHT - GAP)
                     .text,
                 canvas->chart->x_label);
}

static void write_point(const Canvas *canvas, double x, double y) {
    fprintf(canvas->page, "%.1f,%.1f ", across(canvas, x), down(canvas, y));
}

static void write_line(const Canvas *canvas, const Series *series, const char *colour) {
    FILE *page = canvas->page;
    fprintf(page, "<polygon class='band' fill='%s' opacity='.2' points='", colour);
    for (size_t i = 0; i < series->count; i++)
        write_point(canvas, series->points[i].x, series->points[i].low);
    for (size_t i = series->count; i--;)
        write_point(canvas, series->points[i].x, series->points[i].high);
    fprintf(page, "'/>\n<polyline fill='none' stroke='%s' stroke-width='2'%s points='", colour,
            series->style == DASHES ? " stroke-dasharray='6 4'" : "");
    for (size_t i = 0; i < series->count; i++)
        write_point(canvas, series->points[i].x, series->points[i].y);
    fputs("'/>\n", page);
}

static void write_series(const Canvas *canvas, const Series *series, const char *colour) {
    static const char *const markers[RING + 1] = {[LINE] = "r='3'",
                                                  [DOTS] = "r='2.5' opacity='.5'",
                                                  [RING] =
                                                      "r='8' fill-opacity='0' stroke-width='3'"};
    if (series->style != DOTS && series->style != RING)
        write_line(canvas, series, colour);
    for (const ChartPoint *point = series->points;
         markers[series->style] && point < series->points + series->count; point++) {
        if (series->style == DOTS && point->low < point->high)
            fprintf(canvas->page, "<path d='M%.1f %.1fV%.1f' stroke='%s' opacity='.5'/>\n",
                    across(canvas, point->x), down(canvas, point->low), down(canvas, point->high),
                    colour);
        if (point->number)
            fprintf(canvas->page, "<text x='%.1f' y='%.1f' text-anchor='middle'>%zu</text>\n",
                    across(canvas, point->x), fmax(down(canvas, point->y) - GAP - 2, TOP),
                    point->number);
        fprintf(
            canvas->page,
            "<circle cx='%.1f' cy='%.1f' %s fill='%s' stroke='%s'><title>%.4g</title></circle>\n",
            across(canvas, point->x), down(canvas, point->y), markers[series->style], colour,
            series->style == RING ? colour : "none", point->y);
    }
}

/* The y axis is named above the chart, where a long name can wrap. */
void chart_write(FILE *page, const Chart *chart) {
    Canvas canvas = {.page = page, .chart = chart};
    if (!fit_axes(&canvas))
        return;
    html_element(page, "p class='axis'", chart->y_label);
    fprintf(page, "<svg class='chart' role='img' viewBox='0 0 %d %d'>\n", width_of(chart), HEIGHT);
    write_axes(&canvas);
    for (size_t i = 0; i < chart->count; i++)
        write_series(&canvas, &chart->series[i], html_colour(i));
    fputs("</svg>\n<p class='legend'>", page);
    for (size_t i = 0; i < chart->count; i++)
        if (chart->series[i].count)
            html_legend_item(page, html_colour(i), chart->series[i].name.text);
    fputs("</p>\n", page);
}

/* The page's styles and legend must be inside a chart that stands alone. */
static void write_alone(Canvas canvas, const char *title) {
    FILE *file = canvas.page;
    const Chart *chart = canvas.chart;
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 %d %d %d' font-family='sans-serif' "
            "font-size='13'>\n"
            "<rect y='%d' width='100%%' height='100%%' fill='#fff'/>\n",
            -2 * LINE_HEIGHT - GAP, WIDTH, HEIGHT + ((int)chart->count + 3) * LINE_HEIGHT,
            -2 * LINE_HEIGHT - GAP);
    html_element(
        file, PHRASE("text x='%d' y='%d' font-weight='bold'", GAP, -LINE_HEIGHT - GAP).text, title);
    html_element(file, PHRASE("text x='%d' y='%d'", GAP, -GAP).text, chart->y_label);
    write_axes(&canvas);
    for (size_t i = 0; i < chart->count; i++) {
        write_series(&canvas, &chart->series[i], html_colour(i));
        html_element(file,
                     PHRASE("text x='%d' y='%d' fill='%s'", canvas.left,
                            HEIGHT + ((int)i + 1) * LINE_HEIGHT - GAP, html_colour(i))
                         .text,
                     chart->series[i].name.text);
    }
    fputs("</svg>\n", file);
}

void chart_write_link(FILE *page, const Chart *chart, const char *title) {
    char *svg = NULL;
    size_t size = 0;
    Canvas canvas = {.chart = chart};
    if (!fit_axes(&canvas) || !(canvas.page = open_memstream(&svg, &size)))
        return;
    write_alone(canvas, title);
    if (!fclose(canvas.page) && svg) {
        fputs("<p class='legend'><a download='chart.svg' href='data:image/svg+xml,", page);
        for (const unsigned char *byte = (unsigned char *)svg; *byte; byte++)
            fprintf(page, isalnum(*byte) || strchr(".,-=/", *byte) ? "%c" : "%%%02X", *byte);
        fputs("'>Save as SVG</a></p>\n", page);
    }
    free(svg);
}
