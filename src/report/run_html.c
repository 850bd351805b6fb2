/* The result of a run as a page: the model, how it was found, and how well it predicts. */
#include "report/run.h"

#include "base/common.h"
#include "data/table.h"
#include "model/model.h"
#include "report/chart.h"
#include "report/classes.h"
#include "report/plots.h"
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

static void write_formula(FILE *page, const RunResult *result, const char *mathml) {
    const bool typeset = lineal_model_size(result->model) <= MOST_TYPESET;
    if (typeset)
        fprintf(page, "<div class='formula'>%s</div>\n<details><summary>As text</summary>", mathml);
    html_element(page, "pre style='max-height:16em;overflow-y:auto'", result->formula);
    fputs(typeset ? "</details>\n" : "", page);
    for (size_t i = 0; i < result->constant_count; i++)
        fprintf(page, "%s %s%s", i ? "," : "<p class='note'>Constants, with their standard errors:",
                phrase_constant(result, i, "&plusmn;").text,
                i + 1 < result->constant_count ? "" : ".</p>\n");
    if (*describe_chi_squared(result).text)
        html_element(page, "p", describe_chi_squared(result).text);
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

bool html_of_run(FILE *page, const RunResult *result) {
    char *mathml;
    if (lineal_model_export(result->model, "mathml", &mathml, NULL))
        return false;
    const lineal_table *shown = result->test_table ? result->test_table : result->table;
    const size_t size = lineal_model_size(result->model);
    fputs("<p class='verdict'>A model of ", page);
    html_text(page, lineal_table_target_name(shown));
    fprintf(page, " in %zu instruction%s reaches %s %s of %.4g on the %s rows.</p>\n", size,
            plural(size), result->model->loss == LOSS_BALANCED ? "a" : "an",
            html_score_name(result), (result->test_table ? result->test : result->train).score,
            result->test_table ? "test" : "training");
    write_formula(page, result, mathml);
    free(mathml);
    write_scores(page, result);
    html_element(page, "p class='note' style='white-space:pre-line'",
                 lineal_table_notes(result->table));
    const char *which = result->test_table ? "test" : "training";
    write_class_scores(&(Document){page, true}, shown,
                       result->test_table ? &result->test_classes : &result->train_classes, which);
    if (!shown->classes && !plot_model(page, result->model, shown, which))
        return false;
    write_front(page, result);
    write_convergence(page, result);
    fputs("<h2>Time, summed over workers</h2>\n", page);
    write_accounts(&(Document){page, true}, lineal_run_work(result->run));
    fputs("<details><summary>Program</summary>", page);
    html_element(page, "pre", result->program);
    fputs("</details>\n", page);
    return true;
}
