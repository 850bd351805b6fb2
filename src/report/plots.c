/* Pictures of a regression model beside the rows of a table. */
#include "report/plots.h"

#include "report/chart.h"
#include "report/html.h"

enum { MOST_PLOTTED_GROUPS = 12, CURVE_POINTS = MOST_POINTS };

static const double band_level = 0.95;

static ChartPoint point(double x, double y) {
    return (ChartPoint){x, y, y, y};
}

static Series *series_of_rows(Chart *chart, size_t spacing) {
    return chart_series(chart, DOTS, PHRASE(spacing > 1 ? "one row in %zu" : "rows", spacing).text);
}

/* SIZE_MAX unless there is one number to draw a curve over. */
static size_t only_feature(const lineal_model *model) {
    const lineal_table *columns = model->columns;
    size_t used = 0, only = columns->groups && !columns->group_feature;
    for (size_t feature = 0; feature < columns->features; feature++) {
        used += model->used[feature];
        only = model->used[feature] ? feature : only;
    }
    return (used == 1 || columns->features == 1 + (columns->groups != NULL)) &&
                   !columns->info[only].category
               ? only
               : SIZE_MAX;
}

static void add_rows(Chart *chart, const lineal_table *table, size_t feature, size_t group) {
    size_t rows = 0;
    for (size_t row = 0; row < table->rows; row++)
        rows += table_group(table, row) == group;
    const size_t spacing = MAX(howmany(rows, MOST_POINTS), 1);
    Series *series = series_of_rows(chart, spacing);
    for (size_t row = 0, seen = 0; row < table->rows; row++) {
        if (table_group(table, row) != group || seen++ % spacing)
            continue;
        const double y = table_exact(table, table->features, row),
                     bar = table->has_error_bars ? 1 / sqrt(table_given_weight(table, row)) : 0;
        series_add(series, (ChartPoint){table_exact(table, feature, row), y, y - bar, y + bar});
    }
}

static bool plot_curve(FILE *page, const lineal_model *model, const lineal_table *table,
                       size_t feature, size_t group) {
    double values[CURVE_POINTS], lows[CURVE_POINTS], highs[CURVE_POINTS];
    const ColumnInfo *info = &model->columns->info[feature];
    const bool banded = model->estimates.groups;
    lineal_table *sweep =
        model_sweep(model, feature, interval_of_column(info), group, CURVE_POINTS);
    const bool made =
        sweep && !lineal_model_predict(model, sweep, values, NULL, NULL, NULL) &&
        !(banded && lineal_model_intervals(model, sweep, band_level, false, lows, highs, NULL));
    const Phrase label =
        PHRASE(table->groups ? "%s, where %s is %s" : "%s", table->names[table->features],
               table->names[table->group_feature], table->groups ? table->groups[group] : "");
    Chart chart = {table->names[feature], label.text, SCALE_TIGHT, SCALE_TIGHT};
    add_rows(&chart, table, feature, group);
    Series *curve =
        chart_series(&chart, CURVE, banded ? "the formula, with its 95% band" : "the formula");
    for (size_t i = 0; made && i < CURVE_POINTS; i++) {
        const double x = table_exact(sweep, feature, i);
        series_add(curve, banded && isfinite(lows[i] + highs[i])
                              ? (ChartPoint){x, values[i], lows[i], highs[i]}
                              : point(x, values[i]));
    }
    chart_write(page, &chart);
    lineal_table_destroy(sweep);
    return made;
}

static void plot_scatter(FILE *page, const lineal_table *table, const double *predictions) {
    Chart chart = {"actual", "predicted", .x_scale = SCALE_TIGHT, .y_scale = SCALE_TIGHT};
    const size_t spacing = howmany(table->rows, MOST_POINTS);
    Series *rows = series_of_rows(&chart, spacing);
    double least = INFINITY, most = -INFINITY;
    for (size_t row = 0; row < table->rows; row += spacing) {
        double actual = table_exact(table, table->features, row);
        series_add(rows, point(actual, predictions[row]));
        least = fmin(least, actual);
        most = fmax(most, actual);
    }
    Series *ideal = chart_series(&chart, DASHES, "exact");
    series_add(ideal, point(least, least));
    series_add(ideal, point(most, most));
    chart_write(page, &chart);
}

/* Over the one feature, or else over the predictions. */
static void plot_residuals(FILE *page, const lineal_table *table, const double *predictions,
                           size_t feature) {
    Chart chart = {feature == SIZE_MAX ? "predicted" : table->names[feature],
                   "actual less predicted", SCALE_TIGHT, SCALE_PLAIN};
    const size_t spacing = howmany(table->rows, MOST_POINTS);
    Series *rows = series_of_rows(&chart, spacing);
    for (size_t row = 0; row < table->rows; row += spacing)
        series_add(rows,
                   point(feature == SIZE_MAX ? predictions[row] : table_exact(table, feature, row),
                         table_exact(table, table->features, row) - predictions[row]));
    chart_write(page, &chart);
}

bool plot_model(FILE *page, const lineal_model *model, const lineal_table *table,
                const char *rows) {
    const size_t feature = only_feature(model),
                 groups = MIN(MAX(table->group_count, 1), MOST_PLOTTED_GROUPS);
    double *predictions = calloc(table->rows, sizeof *predictions);
    bool made = predictions && !lineal_model_predict(model, table, predictions, NULL, NULL, NULL);
    if (feature != SIZE_MAX)
        fprintf(page, "<h2>The formula over the %s rows%s</h2>\n", rows,
                groups < table->group_count ? ", in the first groups" : "");
    for (size_t group = 0; made && feature != SIZE_MAX && group < groups; group++)
        made = plot_curve(page, model, table, feature, group);
    if (made) {
        fprintf(page, "<h2>Residuals, on the %s rows</h2>\n", rows);
        plot_residuals(page, table, predictions, feature);
        fprintf(page, "<h2>Predicted against actual, on the %s rows</h2>\n", rows);
        plot_scatter(page, table, predictions);
    }
    free(predictions);
    return made;
}
