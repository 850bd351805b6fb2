/* Line charts with bands, and scatter plots, as inline SVG. */
#include "report/chart.h"

#include "report/html.h"
#include "report/terminal.h"
#include <math.h>

enum { WIDTH = 860, HEIGHT = 360, LEFT = 84, RIGHT = 830, TOP = 12, BOTTOM = 312 };

typedef struct {
    double least, most, step;
} Axis;

typedef struct {
    FILE *page;
    const Chart *chart;
    Axis x, y;
    double least_positive; /* stands in for 0 on a logarithmic y axis */
} Canvas;

Series *chart_series(Chart *chart, SeriesStyle style, const char *name) {
    Series *series = &chart->series[chart->count++];
    *series = (Series){PHRASE("%s", name), style};
    return series;
}

void series_add(Series *series, ChartPoint point) {
    if (isfinite(point.x + point.y + point.low + point.high) && series->count < MOST_POINTS)
        series->points[series->count++] = point;
}

/* Ticks fall on 1, 2 or 5 times a power of ten. */
static Axis axis_over(double least, double most, double finest) {
    if (!(most > least))
        return isfinite(least) ? (Axis){least - 1, least + 1, 1} : (Axis){0, 1, 1};
    double rough = fmax((most - least) / 9, finest), step = pow(10, floor(log10(rough)));
    step *= rough > 5 * step ? 10 : rough > 2 * step ? 5 : rough > step ? 2 : 1;
    return (Axis){floor(least / step) * step, ceil(most / step) * step, step};
}

static double scaled_x(const Chart *chart, double x) {
    return chart->x_scale == SCALE_BYTES ? log2(x) : x;
}

static double scaled_y(const Canvas *canvas, double y) {
    return canvas->chart->y_scale == SCALE_LOG ? log10(fmax(y, canvas->least_positive)) : y;
}

static void fit_axes(Canvas *canvas) {
    const Chart *chart = canvas->chart;
    double left = INFINITY, right = -INFINITY, low = INFINITY, high = -INFINITY,
           positive = INFINITY;
    for (const Series *series = chart->series; series < chart->series + chart->count; series++)
        for (const ChartPoint *point = series->points; point < series->points + series->count;
             point++) {
            left = fmin(left, scaled_x(chart, point->x));
            right = fmax(right, scaled_x(chart, point->x));
            low = fmin(low, point->low);
            high = fmax(high, point->high);
            positive = point->low > 0 ? fmin(positive, point->low) : positive;
        }
    canvas->least_positive = isfinite(positive) ? positive / (low > 0 ? 1 : 10) : 1e-9;
    canvas->x = axis_over(left, right, chart->x_scale != SCALE_TIGHT);
    canvas->y = chart->y_scale == SCALE_PLAIN
                    ? axis_over(fmin(low, 0), fmax(high, 0), 0)
                    : axis_over(scaled_y(canvas, low), scaled_y(canvas, high), 0);
}

static double across(const Canvas *canvas, double x) {
    return LEFT + (RIGHT - LEFT) * (x - canvas->x.least) / (canvas->x.most - canvas->x.least);
}

static double down(const Canvas *canvas, double y) {
    return BOTTOM - (BOTTOM - TOP) * (y - canvas->y.least) / (canvas->y.most - canvas->y.least);
}

static long tick_count(Axis axis) {
    return lround((axis.most - axis.least) / axis.step) + 1;
}

static double tick_at(Axis axis, long tick) {
    return (round(axis.least / axis.step) + (double)tick) * axis.step;
}

static void write_axes(const Canvas *canvas) {
    FILE *page = canvas->page;
    const bool logarithmic = canvas->chart->y_scale == SCALE_LOG;
    for (long tick = 0; tick < tick_count(canvas->y); tick++) {
        double y = tick_at(canvas->y, tick);
        fprintf(page,
                "<path d='M%d %.1fH%d' stroke='%s'/><text x='%d' y='%.1f' "
                "text-anchor='end'>%.*g</text>\n",
                LEFT, down(canvas, y), RIGHT, y == 0 && !logarithmic ? "#8a93a0" : "#e8ebef",
                LEFT - 8, down(canvas, y) + 4, logarithmic ? 3 : 10, logarithmic ? pow(10, y) : y);
    }
    for (long tick = 0; tick < tick_count(canvas->x); tick++) {
        double x = tick_at(canvas->x, tick);
        Phrase label =
            canvas->chart->x_scale == SCALE_BYTES ? phrase_bytes(exp2(x)) : PHRASE("%.10g", x);
        fprintf(page, "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>\n", across(canvas, x),
                BOTTOM + 20, label.text);
    }
    fprintf(page, "<g text-anchor='middle' transform='translate(%d %d)'>", (LEFT + RIGHT) / 2,
            HEIGHT - 6);
    html_element(page, "text", canvas->chart->x_label);
    fprintf(page, "</g><g text-anchor='middle' transform='translate(14 %d)rotate(-90)'>",
            (TOP + BOTTOM) / 2);
    html_element(page, "text", canvas->chart->y_label);
    fputs("</g>\n", page);
}

static void write_point(const Canvas *canvas, double x, double y) {
    fprintf(canvas->page, "%.1f,%.1f ", across(canvas, scaled_x(canvas->chart, x)),
            down(canvas, scaled_y(canvas, y)));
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
    static const char *const markers[] = {[LINE] = "r='3'",
                                          [DOTS] = "r='2.5' opacity='.5'",
                                          [RING] = "r='8' fill-opacity='0' stroke-width='3'"};
    if (series->style == LINE || series->style == DASHES)
        write_line(canvas, series, colour);
    for (const ChartPoint *point = series->points;
         series->style != DASHES && point < series->points + series->count; point++)
        fprintf(
            canvas->page,
            "<circle cx='%.1f' cy='%.1f' %s fill='%s' stroke='%s'><title>%.4g</title></circle>\n",
            across(canvas, scaled_x(canvas->chart, point->x)),
            down(canvas, scaled_y(canvas, point->y)), markers[series->style], colour,
            series->style == RING ? colour : "none", point->y);
}

void chart_write(FILE *page, const Chart *chart) {
    Canvas canvas = {.page = page, .chart = chart};
    fit_axes(&canvas);
    fputs("<p>", page);
    for (size_t i = 0; i < chart->count; i++)
        html_legend_item(page, html_colour(i), chart->series[i].name.text);
    fprintf(page, "</p>\n<svg class='chart' role='img' viewBox='0 0 %d %d'>\n", WIDTH, HEIGHT);
    write_axes(&canvas);
    for (size_t i = 0; i < chart->count; i++)
        write_series(&canvas, &chart->series[i], html_colour(i));
    fputs("</svg>\n", page);
}
