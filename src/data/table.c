/* The table handle. */
#include "data/table.h"

#include "base/common.h"
#include "base/error.h"
#include "base/number.h"
#include "base/phrase.h"
#include "pool/cgroup.h"
#include <lineal/program.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

lineal_table *table_new(size_t features) {
    lineal_table *table = calloc(1, sizeof *table);
    if (!table)
        return NULL;
    table->features = table->inputs = features;
    table->columns = calloc(features + 1, sizeof *table->columns);
    table->names = calloc(features + 1, sizeof *table->names);
    table->info = calloc(features + 1, sizeof *table->info);
    table->labels = calloc(LINEAL_MAX_REGISTERS, sizeof *table->labels);
    if (table->columns && table->names && table->info && table->labels)
        return table;
    lineal_table_destroy(table);
    return NULL;
}

static bool copy_text(char **copy, const char *text) {
    *copy = text ? strdup(text) : NULL;
    return *copy || !text;
}

lineal_table *table_new_like(const lineal_table *table, size_t features) {
    lineal_table *copy = table_new(features);
    bool made = copy && copy_text(&copy->origin, table->origin) &&
                copy_text(&copy->notes, table->notes) &&
                copy_text(&copy->weighing, table->weighing) &&
                (!table->groups ||
                 table_add_groups(copy, table->group_feature, (const char *const *)table->groups,
                                  table->group_count));
    for (size_t column = 0; made && column <= features; column++) {
        size_t from = column < features ? column : table->features;
        if (column < features && column >= table->features)
            continue;
        const ColumnInfo *info = &table->info[from];
        copy->info[column] = *info;
        copy->info[column].source = copy->info[column].category = NULL;
        copy->info[column].exact = NULL;
        made = copy_text(&copy->names[column], table->names[from]) &&
               copy_text(&copy->info[column].source, info->source) &&
               copy_text(&copy->info[column].category, info->category);
    }
    for (size_t label = 0; made && label < table->classes; label++)
        made = copy_text(&copy->labels[label], table->labels[label]);
    if (!made) {
        lineal_table_destroy(copy);
        return NULL;
    }
    copy->classes = table->classes;
    copy->inputs = table->inputs;
    copy->width = table->width;
    copy->named = table->named;
    copy->verbatim = table->verbatim;
    copy->gaps = table->gaps;
    copy->weight_unit = table->weight_unit;
    copy->has_error_bars = table->has_error_bars;
    return copy;
}

lineal_table *table_new_wider(const lineal_table *table, size_t more) {
    return table_new_like(table, table->features + more);
}

/* The first of the features from `low` to before `high` whose column is at `position` or later.
 * Inputs stand in the order of their columns, and so do the further categories. */
static size_t first_from(const lineal_table *table, size_t low, size_t high, size_t position) {
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (table->info[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Span table_further(const lineal_table *table, size_t input) {
    assert(input < table->inputs);
    const size_t position = table->info[input].position;
    const size_t first = first_from(table, table->inputs, table->features, position);
    return (Span){first, first_from(table, first, table->features, position + 1) - first};
}

bool table_has_category(const lineal_table *table, size_t input, const char *text) {
    if (!table->info[input].category)
        return false;
    const Span further = table_further(table, input);
    for (size_t feature = further.first; feature < further.first + further.count; feature++)
        if (!strcmp(table->info[feature].category, text))
            return true;
    return !strcmp(table->info[input].category, text);
}

size_t table_input_of(const lineal_table *table, size_t feature) {
    assert(feature < table->features);
    return first_from(table, 0, table->inputs, table->info[feature].position);
}

lineal_status table_find_column(const lineal_table *table, const char *flag, const char *name,
                                size_t *column, lineal_error *error) {
    size_t alike = 0;
    Phrase names = {""};
    for (size_t own = 0; own <= table->features; own++) {
        if (!strcasecmp(table->names[own], name)) {
            *column = own;
            alike++;
        }
        if (!strcmp(table->names[own], name))
            return LINEAL_OK;
        phrase_add(&names, "%s%s", own ? ", " : "", table->names[own]);
    }
    int64_t number = 0;
    for (size_t own = 0; !alike && number_parse_count(name, &number) && own <= table->features;
         own++)
        if (table->info[own].position + 1 == (size_t)number && !table->info[own].category) {
            *column = own;
            return LINEAL_OK;
        }
    return alike == 1 ? LINEAL_OK
                      : FAIL(error, LINEAL_BAD_SETTING,
                             "%s: there is no column '%.80s' among %.399s", flag, name, names.text);
}

lineal_status table_check_trainable(const lineal_table *table, lineal_error *error) {
    REQUIRE(table, error);
    if (!table->rows)
        return FAIL(error, LINEAL_BAD_DATA,
                    "the table has no rows: it only names a model's columns");
    for (size_t row = 0; row < table->rows; row++)
        if (isnan(table_targets(table)[row]))
            return FAIL(error, LINEAL_BAD_DATA,
                        "the table was read for predictions, and row %zu has no target", row + 1);
    return LINEAL_OK;
}

lineal_status table_check_classes(size_t classes, lineal_error *error) {
    if (classes > LINEAL_MAX_REGISTERS)
        return FAIL(error, LINEAL_BAD_DATA, "%zu classes are more than the limit of %d", classes,
                    LINEAL_MAX_REGISTERS);
    return LINEAL_OK;
}

lineal_status table_check_target(double target, size_t row, size_t classes, lineal_error *error) {
    if (!isfinite((float)target))
        return FAIL(error, LINEAL_BAD_DATA, "targets[%zu] is not finite in float32", row);
    if (classes && (target < 0 || target >= (double)classes || target != floor(target)))
        return FAIL(error, LINEAL_BAD_DATA, "targets[%zu] is not a class number below %zu", row,
                    classes);
    return LINEAL_OK;
}

lineal_status table_check_size(size_t rows, size_t features, lineal_error *error) {
    if (features >= LINEAL_MAX_COLUMNS || rows > LINEAL_MAX_ROWS)
        return FAIL(error, LINEAL_BAD_DATA, "the limits are %d rows and %d columns",
                    LINEAL_MAX_ROWS, LINEAL_MAX_COLUMNS);
    const double bytes = (double)rows * ((double)features + 1) * sizeof(float);
    const double memory = bytes > MIB ? (double)memory_available(cgroup_limits("")) : INFINITY;
    if (bytes > memory)
        return FAIL(error, LINEAL_NO_MEMORY,
                    "%zu rows of %zu features need %.1f GiB, and there are %.1f", rows, features,
                    bytes / 0x1p30, memory / 0x1p30);
    return LINEAL_OK;
}

static bool resize(void *values, size_t rows, size_t size) {
    void *grown = reallocarray(*(void **)values, MAX(rows, 1), size);
    if (grown)
        *(void **)values = grown;
    return grown;
}

bool table_keep_exact(lineal_table *table, size_t column) {
    return resize(&table->info[column].exact, table->rows, sizeof(double));
}

bool table_reserve(lineal_table *table, size_t rows) {
    for (size_t column = 0; column <= table->features; column++)
        if (!resize(&table->columns[column], rows, sizeof(float)) ||
            (table->info[column].exact &&
             !resize(&table->info[column].exact, rows, sizeof(double))))
            return false;
    return (!table->weights || resize(&table->weights, rows, sizeof(float))) &&
           (!table->lines || resize(&table->lines, rows, sizeof(uint32_t)));
}

bool table_print(char **text, const char *format, ...) {
    char *printed;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&printed, format, arguments);
    va_end(arguments);
    if (length < 0)
        return false;
    free(*text);
    *text = printed;
    return true;
}

bool table_describe(lineal_table *table, size_t column, const char *source, const char *category) {
    return copy_text(&table->info[column].source, source) &&
           copy_text(&table->info[column].category, category) &&
           table_print(&table->names[column], "%s%s%s", source, category ? "=" : "",
                       category ? category : "");
}

lineal_status table_deliver(lineal_table *table, lineal_status status, lineal_table **result) {
    if (status)
        lineal_table_destroy(table);
    *result = status ? NULL : table;
    return status;
}

void table_drop_groups(lineal_table *table) {
    while (table->group_count)
        free(table->groups[--table->group_count]);
    free((void *)table->groups);
    table->groups = NULL;
}

void lineal_table_destroy(lineal_table *table) {
    if (!table)
        return;
    bool whole = table->columns && table->names && table->info;
    for (size_t column = 0; whole && column <= table->features; column++) {
        free(table->info[column].source);
        free(table->info[column].category);
        free(table->info[column].exact);
        free(table->columns[column]);
        free(table->names[column]);
    }
    for (size_t label = 0; table->labels && label < LINEAL_MAX_REGISTERS; label++)
        free(table->labels[label]);
    table_drop_groups(table);
    free(table->weighing);
    free(table->columns);
    free(table->names);
    free(table->labels);
    free(table->info);
    free(table->weights);
    free(table->lines);
    free(table->more_columns);
    free(table->origin);
    free(table->notes);
    free(table);
}

size_t lineal_table_rows(const lineal_table *table) {
    return table ? table->rows : 0;
}

size_t lineal_table_features(const lineal_table *table) {
    return table ? table->features : 0;
}

size_t lineal_table_classes(const lineal_table *table) {
    return table ? table->classes : 0;
}

const char *lineal_table_feature_name(const lineal_table *table, size_t feature) {
    return table && feature < table->features ? table->names[feature] : NULL;
}

const char *lineal_table_label(const lineal_table *table, size_t class_number) {
    return table && class_number < table->classes ? table->labels[class_number] : NULL;
}

const char *lineal_table_target_name(const lineal_table *table) {
    return table ? table->names[table->features] : NULL;
}

const char *lineal_table_origin(const lineal_table *table) {
    return table ? table->origin : NULL;
}

const char *lineal_table_notes(const lineal_table *table) {
    return table && table->notes ? table->notes : "";
}

const lineal_table_gaps *lineal_table_gap_counts(const lineal_table *table) {
    return table ? &table->gaps : NULL;
}
