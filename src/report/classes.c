/* The scores of each class, as text, JSON and HTML. */
#include "report/classes.h"

#include "base/text.h"
#include "data/unicode.h"
#include "report/run.h"

/* A terminal has no room for a wider matrix. */
enum { MOST_PRINTED = 10 };

static Phrase phrase_share(double share) {
    return PHRASE(isnan(share) ? "-" : "%.4f", share);
}

static size_t rows_of(const ClassScores *scores, size_t actual) {
    size_t rows = 0;
    for (size_t label = 0; label < scores->count; label++)
        rows += scores->confusion[actual * scores->count + label];
    return rows;
}

static const char *name_of(const lineal_table *table, size_t actual) {
    return actual < table->classes ? table->labels[actual] : "(not in training)";
}

static void write_confusion(FILE *page, const lineal_table *table, const ClassScores *scores) {
    fputs("<div style='overflow-x:auto'><table class='confusion'><tr><th>actual \\ predicted",
          page);
    for (size_t label = 0; label < scores->count; label++)
        html_element(page, "th", table->labels[label]);
    for (size_t actual = 0; actual <= scores->count; actual++) {
        const size_t *counts = scores->confusion + actual * scores->count,
                     rows = rows_of(scores, actual);
        if (!rows)
            continue;
        fputs("</tr>\n<tr>", page);
        html_element(page, "th", name_of(table, actual));
        for (size_t label = 0; label < scores->count; label++)
            fprintf(page, "<td style='background:rgba(%s,%.2f)'>%zu</td>",
                    label == actual ? "0,114,178" : "213,94,0",
                    counts[label] ? 0.1 + 0.4 * (double)counts[label] / (double)rows : 0,
                    counts[label]);
    }
    fputs("</tr></table></div>\n", page);
}

void write_class_scores(Document *document, const lineal_table *table, const ClassScores *scores,
                        const char *rows) {
    if (!scores->count)
        return;
    const size_t printed = !document->html && scores->count <= MOST_PRINTED ? scores->count : 0;
    int widths[5 + MOST_PRINTED + 1] = {-14, 7, 8, 10, 8};
    Phrase headings = {"class\trows\trecall\tprecision\tAUC"};
    for (size_t label = 0; label < printed; label++) {
        widths[5 + label] = printed > 5 ? 6 : 12;
        phrase_add(&headings, "\t%s",
                   phrase_start(table->labels[label], widths[5 + label] - 1).text);
    }
    if (document->html) {
        fprintf(document->stream, "<h2>Confusion matrix, on the %s rows</h2>\n", rows);
        write_confusion(document->stream, table, scores);
    }
    document_heading(document, PHRASE("Classes on the %s rows%s; mean AUC %s", rows,
                                      printed ? ", and what they were taken for" : "",
                                      phrase_share(scores->auc).text)
                                   .text);
    table_open(document, widths, headings.text);
    for (size_t actual = 0; actual <= scores->count; actual++) {
        const ClassScore score = actual < scores->count
                                     ? scores->at[actual]
                                     : (ClassScore){rows_of(scores, actual), NAN, NAN, NAN};
        Phrase row = PHRASE("%s\t%zu\t%s\t%s\t%s", excerpt_of(name_of(table, actual)).text,
                            score.rows, phrase_share(score.recall).text,
                            phrase_share(score.precision).text, phrase_share(score.auc).text);
        for (size_t label = 0; label < printed; label++)
            phrase_add(&row, "\t%zu", scores->confusion[actual * scores->count + label]);
        if (actual < scores->count || score.rows)
            table_row(document, row.text);
    }
    table_close(document);
}

json_t *json_with_class_scores(json_t *object, const lineal_table *table,
                               const ClassScores *scores) {
    if (!scores->count)
        return object;
    json_t *classes = json_object(), *confusion = json_array();
    for (size_t actual = 0; actual < scores->count; actual++) {
        const ClassScore *score = &scores->at[actual];
        json_t *counts = json_array();
        for (size_t label = 0; label < scores->count; label++)
            json_array_append_new(
                counts,
                json_integer((json_int_t)scores->confusion[actual * scores->count + label]));
        json_array_append_new(confusion, counts);
        json_object_set_new(classes, table->labels[actual],
                            json_pack("{sI so so so}", "rows", (json_int_t)score->rows, "recall",
                                      json_finite(score->recall), "precision",
                                      json_finite(score->precision), "auc",
                                      json_finite(score->auc)));
    }
    json_object_update_new(object, json_pack("{so so so}", "classes", classes, "confusion",
                                             confusion, "auc", json_finite(scores->auc)));
    return object;
}
