/* Turning the records of a file into the rows of a table. */
#include "data/rows.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "data/cell.h"
#include "data/labels.h"
#include <jansson.h>
#include <lineal/program.h>
#include <math.h>
#include <string.h>

/* A numeric target holds classes if it has few whole values, and enough rows for each. */
enum { MOST_GUESSED_CLASSES = 16, LEAST_ROWS_PER_GUESSED_CLASS = 5 };

lineal_status check_utf8(const char *text, lineal_error *error) {
    json_t *string = json_string(text);
    json_decref(string);
    return string ? LINEAL_OK
                  : FAIL(error, LINEAL_BAD_DATA, "the text is not UTF-8; save the table as UTF-8");
}

static const char *cell_of(const RowBuilder *builder, const Record *record, size_t column) {
    size_t source = builder->roles->sources[column];
    return source < record->count ? record->cells[source] : "";
}

static lineal_status refuse_cell(const RowBuilder *builder, const char *cell, size_t column,
                                 lineal_error *error) {
    size_t source = builder->roles->sources[column];
    bool is_target = column == builder->table->features;
    float value;
    CellKind kind = cell_read(cell, builder->layout->decimal_mark, &value);
    if (kind == CELL_MISSING)
        error_describe(error, LINEAL_BAD_DATA,
                       "the value is missing; fill it in or remove the row");
    else if (kind == CELL_NUMBER)
        error_describe(error, LINEAL_BAD_DATA, "'%.60s' is not finite in float32", cell);
    else if (cell_read(cell, 0, &value) == CELL_NUMBER)
        error_describe(error, LINEAL_BAD_DATA,
                       "'%.60s' is not a number with the decimal mark '%c'; see --decimal", cell,
                       builder->layout->decimal_mark);
    else
        error_describe(error, LINEAL_BAD_DATA, "'%.60s' is not a number%s", cell,
                       builder->layout->numeric[source] ? ""
                       : is_target
                           ? "; for classes, pass --task classify"
                           : "; leave the column out with --ignore, or make it the --target");
    if (builder->layout->header)
        error_prefix(error, "column %zu (%s): ", source + 1, builder->table->names[column]);
    else
        error_prefix(error, "column %zu: ", source + 1);
    return LINEAL_BAD_DATA;
}

static lineal_status add_number(RowBuilder *builder, const Record *record, size_t column,
                                lineal_error *error) {
    const char *cell = cell_of(builder, record, column);
    float value;
    if (cell_read(cell, builder->layout->decimal_mark, &value) != CELL_NUMBER || isinf(value))
        return refuse_cell(builder, cell, column, error);
    builder->table->columns[column][builder->table->rows] = flush_denormal(value);
    return LINEAL_OK;
}

/* Finds the label's number, or gives it the next. */
static lineal_status intern(lineal_table *table, const char *label, size_t *number,
                            lineal_error *error) {
    *number = labels_find(table->labels, table->classes, label);
    if (*number < table->classes)
        return LINEAL_OK;
    if (table->classes == LINEAL_MAX_REGISTERS)
        return FAIL(
            error, LINEAL_BAD_DATA,
            "the target '%s' has more than the limit of %d classes; see --target and --task",
            table->names[table->features], LINEAL_MAX_REGISTERS);
    lineal_status status = check_utf8(label, error);
    if (!status && !table_print(&table->labels[table->classes++], "%s", label))
        return OUT_OF_MEMORY(error);
    return status;
}

static lineal_status add_target(RowBuilder *builder, const Record *record, lineal_error *error) {
    lineal_table *table = builder->table;
    float *target = &table->columns[table->features][table->rows];
    const char *cell = cell_of(builder, record, table->features);
    size_t number = 0;
    *target = 0;
    if (!builder->roles->has_target)
        return LINEAL_OK;
    if (builder->task == TASK_CLASSIFY) {
        if (cell_read(cell, 0, target) == CELL_MISSING)
            return refuse_cell(builder, cell, table->features, error);
        lineal_status status = intern(table, cell, &number, error);
        *target = (float)number;
        return status;
    }
    lineal_status status = add_number(builder, record, table->features, error);
    if (!status && builder->task == AUTO) {
        status = intern(table, cell, &number, error);
        if (*target != floorf(*target) || fabsf(*target) > 0x1p24F ||
            table->classes > MOST_GUESSED_CLASSES)
            builder->task = TASK_REGRESS;
    }
    return status;
}

lineal_status rows_add(const Record *record, void *context, lineal_error *error) {
    RowBuilder *builder = context;
    lineal_table *table = builder->table;
    if (record->line < builder->layout->first_line || layout_is_comment(builder->layout, record))
        return LINEAL_OK;
    if (record->count > builder->layout->sample.width)
        return FAIL(error, LINEAL_BAD_DATA, "the row has %zu columns, and the others have %zu",
                    record->count, builder->layout->sample.width);
    if (table->rows == builder->capacity) {
        builder->capacity += builder->capacity / 2 + 64;
        if (!table_reserve(table, builder->capacity))
            return OUT_OF_MEMORY(error);
    }
    lineal_status status = LINEAL_OK;
    for (size_t feature = 0; !status && feature < table->features; feature++)
        status = add_number(builder, record, feature, error);
    if (!status)
        status = add_target(builder, record, error);
    table->rows++;
    return status;
}

static void values_to_classes(lineal_table *table, char decimal_mark) {
    float values[MOST_GUESSED_CLASSES] = {0}, *targets = table->columns[table->features];
    for (size_t label = 0; label < table->classes; label++)
        cell_read(table->labels[label], decimal_mark, &values[label]);
    for (size_t row = 0; row < table->rows; row++) {
        size_t label = 0;
        while (label + 1 < table->classes && values[label] != targets[row])
            label++;
        targets[row] = (float)label;
    }
}

void rows_finish(RowBuilder *builder) {
    lineal_table *table = builder->table;
    if (builder->task == AUTO && table->classes >= 2 &&
        table->rows >= table->classes * LEAST_ROWS_PER_GUESSED_CLASS) {
        builder->task = TASK_CLASSIFY;
        values_to_classes(table, builder->layout->decimal_mark);
    }
    if (builder->task == TASK_CLASSIFY)
        labels_sort(table);
    else
        table->classes = 0;
}
