/* The part of a Python export that describes the model's columns to the readers that it carries,
 * python_input.py and python_dates.py. */
#include "model/export/export.h"

#include "base/common.h"
#include "base/number.h"
#include "data/cell.h"
#include "model/python_sources.h"
#include <string.h>

static void print_columns(const Printer *printer) {
    const lineal_table *columns = printer->model->columns;
    FILE *stream = printer->stream;
    fputs("\n\nCOLUMNS = [\n", stream);
    for (size_t input = 0; input < columns->inputs; input++) {
        fputs("    ", stream);
        print_quoted(stream, columns->info[input].category ? columns->info[input].source
                                                           : printer->names[input]);
        fputs(",\n", stream);
    }
    fputs("]\n# The name and the place that each had in training.\nSOURCES = [\n", stream);
    for (size_t input = 0; input < columns->inputs; input++) {
        fputs("    (", stream);
        print_quoted(stream, columns->info[input].source);
        fprintf(stream, ", %zu),\n", columns->info[input].position);
    }
    fprintf(stream, "]\n_COLUMNS = _Columns(SOURCES, width=%zu, target=%zu, named=%s)\n",
            columns->width, MIN(columns->info[columns->features].position, columns->width),
            columns->named ? "True" : "False");
    fputs(columns->classes ? "LABELS = [" : "", stream);
    for (size_t label = 0; label < columns->classes; label++) {
        fputs(label ? ", " : "", stream);
        print_quoted(stream, columns->labels[label]);
    }
    fputs(columns->classes ? "]\n" : "", stream);
}

static void print_date_forms(FILE *stream) {
    const DateForm *form;
    fputs("DATE_FORMS = [\n", stream);
    for (size_t i = 0; (form = date_form_at(i)); i++)
        fprintf(stream, "    (\"%s\", \"%s\", %zu),\n", form->format,
                form->order == AUTO              ? ""
                : form->order == DATES_DAY_FIRST ? "day"
                                                 : "month",
                form->length);
    fputs("]\n", stream);
}

void python_print_readers(const Printer *printer) {
    FILE *stream = printer->stream;
    const bool times = model_has_times(printer->model);
    fputs(PYTHON_INPUT, stream);
    fputs(times ? "\n\n" PYTHON_DATES : "", stream);
    print_columns(printer);
    if (printer->model->group_constants) {
        fputs("GROUPS = {\n", stream);
        print_group_table(printer, print_quoted, "    ", ": [", "],\n");
        fputs("}\n", stream);
    }
    if (times)
        print_date_forms(stream);
    fputs("\n\n", stream);
}

static void print_category(FILE *stream, const lineal_table *columns, size_t feature) {
    const size_t input = table_input_of(columns, feature);
    const char *category = columns->info[feature].category;
    const Spellings others = category_spellings(category);
    fprintf(stream, "_category(column(%zu), ", input);
    print_quoted(stream, category);
    /* A spelling that training did not have counts as the first that it had. */
    size_t known = 0;
    while (known < others.count && !table_has_category(columns, input, others.texts[known]))
        known++;
    const bool is_first = known == others.count || !strcmp(others.texts[known], category);
    for (size_t i = 0; is_first && i < others.count; i++)
        if (!table_has_category(columns, input, others.texts[i]))
            fprintf(stream, ", \"%s\"", others.texts[i]);
    fputs(columns->verbatim ? ", verbatim=True" : "", stream);
}

static void print_number(FILE *stream, const ColumnInfo *info, size_t input) {
    const TimeScale *time = &info->time;
    if (time->kind)
        fprintf(stream, "_number(_time(column(%zu), %.0f, %.0f, [%s], %s)", input, time->origin,
                time->unit,
                time->order == AUTO              ? "\"day\", \"month\""
                : time->order == DATES_DAY_FIRST ? "\"day\""
                                                 : "\"month\"",
                time->kind == TIME_DATE ? "DATE_FORMS" : "[]");
    else
        fprintf(stream, "_number(column(%zu)", input);
    fprintf(stream, ", %s", number_format_real(info->fill).text);
}

void python_print_inputs(const Printer *printer) {
    const lineal_table *columns = printer->model->columns;
    for (size_t feature = 0; feature < own_features(printer); feature++) {
        if (!printer->model->used[feature])
            continue;
        fprintf(printer->stream, "    f%zu = ", feature + 1);
        if (columns->info[feature].category)
            print_category(printer->stream, columns, feature);
        else
            print_number(printer->stream, &columns->info[feature], feature);
        fputs(")\n", printer->stream);
    }
    if (printer->model->group_constants)
        fprintf(printer->stream, "    constants = _constants(column(%zu), GROUPS)\n",
                columns->group_feature);
    for (size_t feature = own_features(printer), place = 0; feature < columns->features; feature++)
        if (printer->model->used[feature])
            fprintf(printer->stream, "    f%zu = constants[:, %zu]\n", feature + 1, place++);
}
