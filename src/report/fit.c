/* A fit of a formula, as text, JSON and HTML. */
#include "report/fit.h"

#include "base/error.h"
#include "base/number.h"
#include "data/unicode.h"
#include "model/units.h"
#include "report/plots.h"
#include "report/run.h"
#include "report/terminal.h"

enum { MOST_PRINTED_GROUPS = 40, COLUMNS_IN_TABLE = 4 };

/* Weaker ones are left to the JSON. */
static const double notable_correlation = 0.5;

lineal_status fit_result_complete(FitResult *result, const char *units, lineal_error *error) {
    const lineal_model *model = result->fit->model;
    result->test = (lineal_score){0, NAN, NAN};
    TRY(lineal_model_predict(model, result->table, NULL, NULL, &result->train, error));
    if (result->test_table)
        TRY(lineal_model_predict(model, result->test_table, NULL, NULL, &result->test, error));
    return model_parameter_units(model, units, result->units, error);
}

static bool is_by_group(const lineal_fit *fit, size_t index) {
    return fit->labels && !(fit->shared >> index & 1);
}

/* With the digits that its error makes worth reading, and `spare` more. */
static Phrase phrase_within(double value, double error, int spare) {
    const double digits = floor(log10(fabs(value))) - floor(log10(error)) + spare;
    return PHRASE(isfinite(digits) && digits < 12 ? "%#.*g" : "%.*g",
                  isfinite(digits) ? (int)fmin(fmax(digits, 2), 12) : 6 + 6 * (error == 0), value);
}

static Phrase phrase_value(const lineal_parameter *parameter, double value) {
    Phrase text = phrase_within(value, parameter->standard_error, 2);
    const size_t end = strlen(text.text) - 1;
    text.text[end] = text.text[end] == '.' ? 0 : text.text[end];
    return text;
}

static Phrase phrase_error(const lineal_parameter *parameter) {
    static const char *const states[] = {[LINEAL_FIXED] = "fixed",
                                         [LINEAL_AT_BOUND] = "at bound",
                                         [LINEAL_UNDETERMINED] = "undetermined"};
    return parameter->state                   ? PHRASE("%s", states[parameter->state])
           : isnan(parameter->standard_error) ? PHRASE("?")
                                              : phrase_value(parameter, parameter->standard_error);
}

static void write_common(Document *document, const FitResult *result) {
    static const int widths[] = {-12, 16, 16, -32, -12, 0};
    const lineal_fit *fit = result->fit;
    size_t listed = 0;
    bool has_units = false;
    for (size_t i = 0; i < fit->count; i++)
        has_units |= !is_by_group(fit, i) && *result->units[i].text;
    for (size_t i = 0; i < fit->count; i++) {
        const lineal_parameter *own = &fit->parameters[i];
        if (is_by_group(fit, i))
            continue;
        if (!listed++)
            table_open(document, widths,
                       PHRASE("%s\tvalue\tstandard error\t95%% interval\t%s",
                              fit->labels ? "shared" : "parameter", has_units ? "unit" : "")
                           .text);
        table_row(document,
                  PHRASE("%s\t%s\t%s\t%s\t%s", fit->names[i], phrase_value(own, own->value).text,
                         phrase_error(own).text,
                         own->low < own->high ? PHRASE("%s to %s", phrase_value(own, own->low).text,
                                                       phrase_value(own, own->high).text)
                                                    .text
                                              : "",
                         result->units[i].text)
                      .text);
    }
    if (listed)
        table_close(document);
}

static void write_group_table(Document *document, const FitResult *result, const size_t *indices,
                              size_t count) {
    static const int widths[] = {-12, 22, 22, 22, 22, 0};
    const lineal_fit *fit = result->fit;
    const size_t shown =
        document->html || result->verbose ? fit->groups : MIN(fit->groups, MOST_PRINTED_GROUPS);
    Phrase headings =
        PHRASE("%s", excerpt_of(result->table->names[result->table->group_feature]).text);
    for (const size_t *i = indices; i < indices + count; i++)
        phrase_add(&headings, *result->units[*i].text ? "\t%s (%s)" : "\t%s", fit->names[*i],
                   result->units[*i].text);
    fputc('\n', document->stream);
    table_open(document, widths, headings.text);
    for (size_t group = 0; group < shown; group++) {
        Phrase row = PHRASE("%s", excerpt_of(fit->labels[group]).text);
        for (const size_t *i = indices; i < indices + count; i++) {
            const lineal_parameter *own = &fit->parameters[group * fit->count + *i];
            phrase_add(&row, "\t%s %s%s", phrase_value(own, own->value).text,
                       own->state       ? ""
                       : document->html ? "± "
                                        : "+- ",
                       phrase_error(own).text);
        }
        table_row(document, row.text);
    }
    table_close(document);
    if (shown < fit->groups)
        fprintf(document->stream, "  ... and %zu more groups; see --verbose or --json\n",
                fit->groups - shown);
}

static void write_groups(Document *document, const FitResult *result) {
    size_t indices[MOST_NAMED_PARAMETERS], count = 0;
    for (size_t i = 0; i < result->fit->count; i++)
        if (is_by_group(result->fit, i))
            indices[count++] = i;
    for (size_t first = 0; first < count; first += COLUMNS_IN_TABLE)
        write_group_table(document, result, indices + first, MIN(count - first, COLUMNS_IN_TABLE));
}

static double correlation_of(const lineal_fit *fit, size_t group, size_t i, size_t j) {
    const lineal_parameter *parameters = fit->parameters + group * fit->count;
    const double own = fit->covariances[(group * fit->count + i) * fit->count + j] /
                       parameters[i].standard_error / parameters[j].standard_error;
    return isfinite(own) && (i == j || fabs(own) > 1) ? copysign(1, own) : own;
}

static void write_correlations(const Document *document, const lineal_fit *fit) {
    enum { MOST_LISTED = 10 };
    double pairs[MOST_NAMED_PARAMETERS * MOST_NAMED_PARAMETERS / 2][4];
    size_t count = 0;
    for (size_t i = 0; !fit->labels && i < fit->count; i++)
        for (size_t j = i + 1; j < fit->count; j++) {
            const double correlation = correlation_of(fit, 0, i, j);
            memcpy(pairs[count], (double[]){-fabs(correlation), correlation, (double)i, (double)j},
                   sizeof *pairs);
            count += fabs(correlation) >= notable_correlation;
        }
    number_sort(pairs, count, sizeof *pairs);
    Phrase said = {"Strongest correlations:"};
    for (size_t i = 0; i < MIN(count, MOST_LISTED); i++)
        phrase_add(&said, " %s and %s %.3f%c", fit->names[(size_t)pairs[i][2]],
                   fit->names[(size_t)pairs[i][3]], pairs[i][1],
                   i + 1 < MIN(count, MOST_LISTED) ? ',' : '.');
    if (count)
        document_paragraph(document, PLAIN_TEXT, said.text);
}

static Phrase describe_goodness(const FitResult *result) {
    const lineal_fit *fit = result->fit;
    const double freedom = (double)fit->degrees_of_freedom;
    Phrase said = PHRASE("%zu row%s leave %zu degree%s of freedom. ", fit->rows, plural(fit->rows),
                         fit->degrees_of_freedom, plural(fit->degrees_of_freedom));
    phrase_add(&said,
               isnan(fit->chi_squared) ? "The sum of squares is %.6g" : "Chi-squared is %.6g",
               fit->rss);
    if (freedom > 0 && isnan(fit->chi_squared))
        phrase_add(&said, ", and the residuals' standard deviation %.4g", sqrt(fit->rss / freedom));
    else if (freedom > 0)
        phrase_add(&said, ", or %.3g for each", fit->rss / freedom);
    phrase_add(&said, ". R2 is %.6g", result->train.score);
    return *phrase_add(&said, result->test_table ? ", and on the test rows %.6g." : ".",
                       result->test.score);
}

void write_notes_of(const Document *document, const char *notes) {
    static const char mark[] = "Warning: ";
    for (size_t length; *notes; notes += length + (notes[length] != 0)) {
        const size_t skipped = strncmp(notes, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
        length = strcspn(notes, "\n");
        Phrase line = {""};
        memcpy(line.text, notes + skipped, MIN(length - skipped, sizeof line.text - 1));
        document_paragraph(document, skipped ? WARNING : PLAIN_TEXT, line.text);
    }
}

bool write_fit(Document *document, const FitResult *result) {
    const lineal_fit *fit = result->fit;
    FILE *stream = document->stream;
    void (*print)(FILE *, const char *) = document->html ? html_text : print_text;
    fputs(document->html ? "<pre>" : "\nFormula\n  ", stream);
    print(stream, lineal_table_target_name(result->table));
    fputs(" = ", stream);
    print(stream, fit->formula);
    fputs(document->html ? "</pre>\n" : fit->labels && !fit->shared ? "\n" : "\n\n", stream);
    write_common(document, result);
    write_groups(document, result);
    fputc('\n', stream);
    document_paragraph(document, PLAIN_TEXT, describe_goodness(result).text);
    write_correlations(document, fit);
    write_notes_of(document, fit->notes);
    return !document->html ||
           plot_model(stream, fit->model, result->test_table ? result->test_table : result->table,
                      result->test_table ? "test" : "training");
}

/* "k", or "k[GROUP]". NULL without memory. */
static char *key_of(const lineal_fit *fit, size_t group, size_t index) {
    char *key = NULL;
    table_print(&key, is_by_group(fit, index) ? "%s[%s]" : "%s", fit->names[index],
                fit->labels ? fit->labels[group] : "");
    return key;
}

static json_t *json_of_parameter(const lineal_parameter *own, const char *unit) {
    static const char *const states[] = {"fitted", "fixed", "at_bound", "undetermined"};
    return json_pack("{so so so so ss ss*}", "value", json_finite(own->value), "standard_error",
                     json_finite(own->standard_error), "low", json_finite(own->low), "high",
                     json_finite(own->high), "state", states[own->state], "unit",
                     *unit ? unit : NULL);
}

/* A shared parameter's correlations with a group's own stand only under those. */
static bool add_group(const FitResult *result, size_t group, json_t *parameters,
                      json_t *correlations) {
    const lineal_fit *fit = result->fit;
    char *keys[MOST_NAMED_PARAMETERS];
    bool made = true;
    for (size_t i = 0; i < fit->count; i++)
        made &= (keys[i] = key_of(fit, group, i)) != NULL;
    for (size_t i = 0; made && i < fit->count; i++) {
        if (group && !is_by_group(fit, i))
            continue;
        json_t *row = json_object();
        for (size_t j = 0; j < fit->count; j++)
            if (is_by_group(fit, i) || !is_by_group(fit, j))
                json_object_set_new(row, keys[j], json_finite(correlation_of(fit, group, i, j)));
        json_object_set_new(correlations, keys[i], row);
        json_object_set_new(
            parameters, keys[i],
            json_of_parameter(&fit->parameters[group * fit->count + i], result->units[i].text));
    }
    for (size_t i = 0; i < fit->count; i++)
        free(keys[i]);
    return made;
}

json_t *json_of_fit(const FitResult *result) {
    const lineal_fit *fit = result->fit;
    json_t *parameters = json_object(), *correlations = json_object(), *groups = json_array();
    bool made = true;
    for (size_t group = 0; group < fit->groups; group++) {
        made &= add_group(result, group, parameters, correlations);
        if (fit->labels)
            json_array_append_new(groups, json_string(fit->labels[group]));
    }
    json_t *body = json_pack(
        "{ss sI so so so so sI so sb sI ss sf so so so}", "formula", made ? fit->formula : NULL,
        "size", (json_int_t)lineal_model_size(fit->model), "parameters", parameters, "correlations",
        correlations, "groups", groups, "rss", json_finite(fit->rss), "degrees_of_freedom",
        (json_int_t)fit->degrees_of_freedom, "chi_squared", json_finite(fit->chi_squared),
        "converged", fit->converged, "rows", (json_int_t)fit->rows, "notes", fit->notes, "seconds",
        result->seconds, "data", json_of_table(result->table), "train",
        json_of_score(&result->train), "test", json_of_score(&result->test));
    return body;
}
