/* The result of a run as a page: the model, how it was found, and how well it predicts. */
#include "report/run.h"

#include "base/common.h"
#include "data/table.h"
#include "model/model.h"
#include "report/chart.h"
#include "report/terminal.h"

enum { MOST_TYPESET = 48, MOST_LABELS = 8, LISTED_FORMULA_WIDTH = 140 };

static ChartPoint point(double x, double y) {
    return (ChartPoint){x, y, y, y};
}

static const char *html_score_name(const RunResult *result) {
    return result->table->classes ? score_name(result->model->loss, result->table) : "R&sup2;";
}

static void write_scores(FILE *page, const RunResult *result) {
    ScoreLine lines[3];
    fprintf(page, "<table><tr><th><th>rows<th>loss (%s)<th>%s<th class='note'>measured on</tr>\n",
            phrase_setting(lineal_run_settings(result->run), "loss").text, html_score_name(result));
    for (size_t i = 0, count = run_score_lines(result, lines); i < count; i++) {
        fprintf(page, "<tr><td>%s<td>%zu<td>%.5g<td>%.5g", lines[i].name, lines[i].score->rows,
                lines[i].score->loss, lines[i].score->score);
        html_element(page, "td class='note'", lines[i].rows.text);
    }
    fputs("</table>\n", page);
    if (result->table->classes)
        html_element(page, "p", run_baseline(result).text);
}

static void write_formula(FILE *page, const RunResult *result) {
    const bool typeset = lineal_model_size(result->model) <= MOST_TYPESET;
    if (typeset)
        fprintf(page, "<div class='formula'>%s</div>\n<details><summary>As text</summary>",
                result->mathml);
    html_element(page, "pre style='max-height:16em;overflow-y:auto'", result->formula);
    fputs(typeset ? "</details>\n" : "", page);
    for (size_t i = 0; i < result->constant_count; i++)
        fprintf(page, "%s %s%s", i ? "," : "<p class='note'>Constants, with their standard errors:",
                phrase_constant(result->constants[i], "&plusmn;").text,
                i + 1 < result->constant_count ? "" : ".</p>\n");
    if (*result->front->notes && result->candidate == result->front->chosen)
        html_element(page, "p class='warning' style='white-space:pre-line'", result->front->notes);
    size_t index;
    const Phrase shorter = run_short_model(result, &index), outlook = run_outlook(result);
    if (*shorter.text) {
        html_element(page, "p", shorter.text);
        html_element(page, "pre", result->lines[index]);
    }
    if (*outlook.text)
        html_element(page, "p", outlook.text);
}

static void write_candidates(FILE *page, const RunResult *result) {
    const lineal_front *front = result->front;
    const char *score = html_score_name(result);
    fprintf(page,
            "<table><tr><th>--pick<th>size<th>train %s<th>validation %s%s%s<th "
            "class='note'>formula</tr>\n",
            score, score, result->test_table ? "<th>test " : "", result->test_table ? score : "");
    for (size_t index = 0; index < front->count; index++) {
        const lineal_candidate *candidate = front->candidates[index];
        fprintf(page, "<tr%s><td>%zu<td>%zu<td>%.5f<td>%s",
                index == result->candidate ? " style='font-weight:bold'" : "", index + 1,
                candidate->size, candidate->train.score,
                candidate->validation.rows ? PHRASE("%.5f", candidate->validation.score).text : "");
        if (result->test_table)
            fprintf(page, "<td>%.5f", result->tests[index].score);
        html_element(page, "td class='note'",
                     PHRASE("%s%s", phrase_start(result->lines[index], LISTED_FORMULA_WIDTH).text,
                            candidate->regular ? "" : " (pole?)")
                         .text);
    }
    fputs("</table>\n", page);
}

static void write_convergence(FILE *page, const RunResult *result) {
    Chart chart = {"generation", "lowest loss in the search", .y_scale = SCALE_LOG};
    Series *series = chart_series(&chart, LINE, "best so far");
    const lineal_milestone *milestone;
    for (size_t index = 0; (milestone = lineal_run_milestone(result->run, index)); index++)
        series_add(series, point((double)milestone->generation, milestone->loss));
    const lineal_progress *progress = lineal_run_progress(result->run);
    series_add(series, point((double)MAX(progress->generation, 0), progress->best_loss));
    fputs("<h2>Convergence</h2>\n", page);
    chart_write(page, &chart);
}

static void write_front(FILE *page, const RunResult *result) {
    const lineal_front *front = result->front;
    Chart chart = {"size", "loss", .y_scale = SCALE_LOG};
    Series *search =
        chart_series(&chart, LINE, PHRASE("search, %zu rows", front->search_rows).text);
    Series *validation =
        front->validation_rows
            ? chart_series(&chart, LINE,
                           PHRASE("validation, %zu rows", front->validation_rows).text)
            : NULL;
    Series *model = chart_series(&chart, RING, "the model");
    bool labelled[MOST_POINTS];
    run_thin_front(result, MOST_LABELS, labelled);
    for (size_t index = 0; index < front->count; index++) {
        const lineal_candidate *candidate = front->candidates[index];
        ChartPoint own = point((double)candidate->size, candidate->search_loss);
        own.number = labelled[index] ? index + 1 : 0;
        series_add(search, own);
        /* One that fails on unseen rows would flatten all the others. */
        if (validation && candidate->validation.loss < 10 * front->candidates[0]->search_loss)
            series_add(validation, point((double)candidate->size, candidate->validation.loss));
        if (index == result->candidate)
            series_add(model, point((double)candidate->size, validation ? candidate->validation.loss
                                                                        : candidate->search_loss));
    }
    fputs("<h2>Front of size against loss</h2>\n", page);
    chart_write(page, &chart);
    if (front->count > 1)
        write_candidates(page, result);
}

static Series *series_of_rows(Chart *chart, size_t spacing) {
    return chart_series(chart, DOTS, PHRASE(spacing > 1 ? "one row in %zu" : "rows", spacing).text);
}

static void write_curve(FILE *page, const lineal_table *table, const RunResult *result) {
    Chart chart = {table->names[result->only_feature], lineal_table_target_name(table), SCALE_TIGHT,
                   SCALE_TIGHT};
    const size_t spacing = howmany(table->rows, MOST_POINTS);
    Series *rows = series_of_rows(&chart, spacing),
           *curve = chart_series(&chart, CURVE, "the formula");
    for (size_t row = 0; row < table->rows; row += spacing)
        series_add(rows, point(table_exact(table, result->only_feature, row),
                               table_exact(table, table->features, row)));
    for (size_t i = 0; i < result->curve_points; i++)
        series_add(curve, point(result->curve[i], result->curve[result->curve_points + i]));
    chart_write(page, &chart);
}

static void write_residuals(FILE *page, const lineal_table *table, const double *predictions) {
    Chart chart = {"predicted", "actual less predicted", SCALE_TIGHT, SCALE_PLAIN};
    const size_t spacing = howmany(table->rows, MOST_POINTS);
    Series *rows = series_of_rows(&chart, spacing);
    for (size_t row = 0; row < table->rows; row += spacing)
        series_add(rows, point(predictions[row],
                               table_exact(table, table->features, row) - predictions[row]));
    chart_write(page, &chart);
}

static void write_scatter(FILE *page, const lineal_table *table, const double *predictions) {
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

static void write_confusion(FILE *page, const lineal_table *table, const double *predictions) {
    fputs("<div style='overflow-x:auto'><table class='confusion'><tr><th>actual \\ predicted",
          page);
    for (size_t label = 0; label < table->classes; label++)
        html_element(page, "th", table->labels[label]);
    for (size_t actual = 0; actual <= table->classes; actual++) {
        size_t counts[LINEAL_MAX_REGISTERS] = {0}, total = 0;
        for (size_t row = 0; row < table->rows; row++)
            if (table_targets(table)[row] == (actual < table->classes ? (float)actual : NO_CLASS)) {
                counts[(size_t)predictions[row]]++;
                total++;
            }
        if (!total)
            continue;
        fputs("</tr>\n<tr>", page);
        html_element(page, "th",
                     actual < table->classes ? table->labels[actual] : "(not in training)");
        for (size_t label = 0; label < table->classes; label++)
            fprintf(page, "<td style='background:rgba(%s,%.2f)'>%zu</td>",
                    label == actual ? "0,114,178" : "213,94,0",
                    counts[label] ? 0.1 + 0.4 * (double)counts[label] / (double)total : 0,
                    counts[label]);
    }
    fputs("</tr></table></div>\n", page);
}

void html_of_run(FILE *page, const RunResult *result) {
    const lineal_table *shown = result->test_table ? result->test_table : result->table;
    const size_t size = lineal_model_size(result->model);
    fputs("<p class='verdict'>A model of ", page);
    html_text(page, lineal_table_target_name(shown));
    fprintf(page, " in %zu instruction%s reaches %s %s of %.4g on the %s rows.</p>\n", size,
            plural(size), result->model->loss == LOSS_BALANCED ? "a" : "an",
            html_score_name(result), (result->test_table ? result->test : result->train).score,
            result->test_table ? "test" : "training");
    write_formula(page, result);
    write_scores(page, result);
    html_element(page, "p class='note' style='white-space:pre-line'",
                 lineal_table_notes(result->table));
    const char *which = result->test_table ? "test" : "training";
    if (result->curve_points) {
        fprintf(page, "<h2>The formula over the %s rows</h2>\n", which);
        write_curve(page, shown, result);
    }
    write_front(page, result);
    fprintf(page, "<h2>%s, on the %s rows</h2>\n",
            shown->classes ? "Confusion matrix" : "Predicted against actual", which);
    (shown->classes ? write_confusion : write_scatter)(page, shown, result->predictions);
    if (!shown->classes) {
        fprintf(page, "<h2>Residuals, on the %s rows</h2>\n", which);
        write_residuals(page, shown, result->predictions);
    }
    write_convergence(page, result);
    fputs("<h2>Time, summed over workers</h2>\n", page);
    write_accounts(&(Document){page, true}, lineal_run_work(result->run));
    fputs("<details><summary>Program</summary>", page);
    html_element(page, "pre", result->program);
    fputs("</details>\n", page);
}
