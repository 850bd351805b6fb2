/* Turning the records of a file into the rows of a table. */
#include "data/rows.h"

#include "base/common.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "data/cell.h"
#include "data/labels.h"
#include <errno.h>
#include <lineal/program.h>
#include <math.h>
#include <string.h>

/* A numeric target holds classes if it has few whole values, and enough rows for each. */
enum { MOST_GUESSED_CLASSES = 16, LEAST_ROWS_PER_GUESSED_CLASS = 5 };

/* A column with more different texts holds identifiers. */
enum { MOST_TEXTS = 100000 };

lineal_status check_utf8(const char *text, lineal_error *error) {
    errno = 0;
    json_t *string = json_string(text);
    if (!string && errno == ENOMEM)
        return OUT_OF_MEMORY(error);
    json_decref(string);
    return string ? LINEAL_OK
                  : FAIL(error, LINEAL_BAD_DATA, "the text is not UTF-8; save the table as UTF-8");
}

bool rows_begin(RowBuilder *builder) {
    size_t inputs = builder->roles->inputs;
    builder->seen = calloc(inputs + 1, sizeof *builder->seen);
    bool made = builder->seen;
    for (size_t column = 0; made && column <= inputs; column++) {
        ColumnInfo *info = &builder->table->info[column];
        builder->seen[column] = (Seen){INFINITY, -INFINITY};
        if (builder->roles->list[column].holds != HOLDS_TEXT &&
            (!builder->like || info->offset != 0))
            made = (info->residues = malloc(sizeof(float)));
    }
    return made;
}

void rows_clear(RowBuilder *builder) {
    for (size_t column = 0; builder->seen && column <= builder->roles->inputs; column++)
        json_decref(builder->seen[column].codes);
    free(builder->seen);
}

static const char *cell_of(const RowBuilder *builder, const Record *record, size_t column) {
    size_t source = builder->roles->list[column].column;
    return source < record->count ? record->cells[source] : "";
}

static lineal_status refuse_cell(const RowBuilder *builder, const char *cell, size_t column,
                                 lineal_error *error) {
    size_t source = builder->roles->list[column].column;
    double value;
    if (cell_read(cell, builder->layout->decimal_mark, &value) == CELL_NUMBER)
        error_describe(error, LINEAL_BAD_DATA, "'%.60s' is not finite in float32", cell);
    else if (cell_read(cell, 0, &value) == CELL_NUMBER)
        error_describe(error, LINEAL_BAD_DATA,
                       "'%.60s' is not a number with the decimal mark '%c'; see --decimal", cell,
                       builder->layout->decimal_mark);
    else
        error_describe(error, LINEAL_BAD_DATA, "'%.60s' is not a number%s", cell,
                       builder->like ? ""
                       : column == builder->table->features
                           ? "; for classes, pass --task classify"
                           : "; mend it, or name the column in --categorical or --ignore");
    if (builder->layout->header)
        error_prefix(error, "column %zu (%s): ", source + 1, builder->table->info[column].source);
    else
        error_prefix(error, "column %zu: ", source + 1);
    return LINEAL_BAD_DATA;
}

/* `value` is NaN for a missing one. Residues go as soon as the values show that they are no use. */
static void store(RowBuilder *builder, size_t column, double value) {
    lineal_table *table = builder->table;
    ColumnInfo *info = &table->info[column];
    Seen *seen = &builder->seen[column];
    table->columns[column][table->rows] = flush_denormal((float)value);
    info->missing += isnan(value) && builder->roles->list[column].column != NO_COLUMN;
    if (!info->residues)
        return;
    info->residues[table->rows] = residue_of(value);
    seen->least = fmin(seen->least, value);
    seen->most = fmax(seen->most, value);
    if (!builder->like && !isnan(value) && !lie_far_out(seen->least, seen->most)) {
        free(info->residues);
        info->residues = NULL;
    }
}

static lineal_status add_number(RowBuilder *builder, const char *cell, size_t column,
                                lineal_error *error) {
    double value;
    CellKind kind = cell_read(cell, builder->layout->decimal_mark, &value);
    bool sound = kind == CELL_NUMBER && isfinite((float)value);
    if (!sound && kind != CELL_MISSING &&
        !(builder->all_rows && column == builder->table->features))
        return refuse_cell(builder, cell, column, error);
    store(builder, column, sound ? value : NAN);
    return LINEAL_OK;
}

static lineal_status add_text(RowBuilder *builder, const char *cell, size_t column,
                              lineal_error *error) {
    Seen *seen = &builder->seen[column];
    if (cell_is_blank(cell)) {
        store(builder, column, NAN);
        return LINEAL_OK;
    }
    if (!seen->codes && !(seen->codes = json_object()))
        return OUT_OF_MEMORY(error);
    const json_t *known = json_object_get(seen->codes, cell);
    size_t code = known ? (size_t)json_integer_value(known) : json_object_size(seen->codes);
    seen->too_many = seen->too_many || (code == MOST_TEXTS && !builder->like);
    if (!known && !seen->too_many) {
        lineal_status status = check_utf8(cell, error);
        if (status)
            return status;
        if (json_object_set_new(seen->codes, cell, json_integer((json_int_t)code)))
            return OUT_OF_MEMORY(error);
    }
    store(builder, column, (double)code);
    return LINEAL_OK;
}

/* A column that was empty at first is what its first value is. */
static lineal_status add_input(RowBuilder *builder, const Record *record, size_t column,
                               lineal_error *error) {
    const char *cell = cell_of(builder, record, column);
    Holds *holds = &builder->roles->list[column].holds;
    double value;
    if (*holds == HOLDS_UNKNOWN && cell_read(cell, 0, &value) != CELL_MISSING)
        *holds = cell_read(cell, 0, &value) == CELL_NUMBER ? HOLDS_NUMBERS : HOLDS_TEXT;
    return *holds == HOLDS_TEXT ? add_text(builder, cell, column, error)
                                : add_number(builder, cell, column, error);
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

static bool lacks_target(const RowBuilder *builder, const char *cell) {
    const Role *role = &builder->roles->list[builder->roles->inputs];
    double value;
    if (builder->like &&
        labels_find(builder->like->labels, builder->like->classes, cell) < builder->like->classes)
        return false;
    return role->holds == HOLDS_TEXT ? cell_is_blank(cell)
                                     : cell_read(cell, 0, &value) == CELL_MISSING;
}

static lineal_status add_target(RowBuilder *builder, const char *cell, lineal_error *error) {
    lineal_table *table = builder->table;
    float *target = &table->columns[table->features][table->rows];
    size_t number = 0;
    if (builder->roles->list[table->features].column == NO_COLUMN || lacks_target(builder, cell)) {
        store(builder, table->features, builder->all_rows ? NAN : 0);
        return LINEAL_OK;
    }
    if (builder->task == TASK_CLASSIFY && builder->like) {
        number = labels_find(table->labels, table->classes, cell);
        *target = number < table->classes ? (float)number : NO_CLASS;
        return LINEAL_OK;
    }
    if (builder->task == TASK_CLASSIFY) {
        lineal_status status = intern(table, cell, &number, error);
        store(builder, table->features, (double)number);
        return status;
    }
    lineal_status status = add_number(builder, cell, table->features, error);
    if (!status && builder->task == AUTO) {
        status = intern(table, cell, &number, error);
        if (*target != floorf(*target) || fabsf(*target) >= 0x1p24F ||
            table->classes > MOST_GUESSED_CLASSES)
            builder->task = TASK_REGRESS;
    }
    return status;
}

lineal_status rows_add(const Record *record, void *context, lineal_error *error) {
    RowBuilder *builder = context;
    lineal_table *table = builder->table;
    const Sample *sample = &builder->layout->sample;
    if (record->line < builder->layout->first_line || layout_is_comment(builder->layout, record))
        return LINEAL_OK;
    if (!record_fits(sample, record))
        return FAIL(error, LINEAL_BAD_DATA, "the row has %zu column%s, and the others have %zu",
                    record->count, record->count == 1 ? "" : "s", sample->width);
    if (!builder->all_rows && builder->roles->list[table->features].column != 0 &&
        cell_heads_totals(record->cells[0])) {
        builder->totals++;
        return LINEAL_OK;
    }
    const char *target = cell_of(builder, record, table->features);
    if (builder->roles->list[table->features].column != NO_COLUMN &&
        lacks_target(builder, target)) {
        table->gaps.rows_without_target++;
        if (!builder->all_rows)
            return LINEAL_OK;
    }
    if (table->rows == builder->capacity) {
        builder->capacity =
            MIN(builder->capacity * 3 / 2 + 64, MAX(LINEAL_MAX_ROWS, table->rows + 1));
        lineal_status status = table_check_size(builder->capacity, table->features, error);
        if (status)
            return status;
        if (!table_reserve(table, builder->capacity))
            return OUT_OF_MEMORY(error);
    }
    lineal_status status = LINEAL_OK;
    for (size_t input = 0; !status && input < table->features; input++)
        status = add_input(builder, record, input, error);
    if (!status)
        status = add_target(builder, target, error);
    table->rows++;
    return status;
}

/* Two values that are plainly a yes and a no need only a few rows. */
static bool holds_classes(const lineal_table *table, const double *values) {
    bool binary =
        table->classes == 2 && MAX(values[0], values[1]) == 1 && MIN(values[0], values[1]) >= -1;
    return table->classes >= 2 &&
           table->rows >= (binary ? 4 : table->classes * LEAST_ROWS_PER_GUESSED_CLASS);
}

static void guess_task(RowBuilder *builder) {
    lineal_table *table = builder->table;
    double values[MOST_GUESSED_CLASSES] = {0};
    float *targets = table->columns[table->features];
    for (size_t label = 0; label < table->classes; label++)
        cell_read(table->labels[label], builder->layout->decimal_mark, &values[label]);
    builder->task = holds_classes(table, values) ? TASK_CLASSIFY : TASK_REGRESS;
    for (size_t row = 0; builder->task == TASK_CLASSIFY && row < table->rows; row++) {
        size_t label = 0;
        while (label + 1 < table->classes && values[label] != targets[row])
            label++;
        targets[row] = (float)label;
    }
}

void rows_finish(RowBuilder *builder) {
    lineal_table *table = builder->table;
    if (builder->task == AUTO)
        guess_task(builder);
    if (builder->task == TASK_REGRESS) {
        table->classes = 0;
        return;
    }
    free(table->info[table->features].residues);
    table->info[table->features].residues = NULL;
    if (!builder->like)
        labels_sort(table);
}
