/* Turning the records of a file into the rows of a table. */
#include "data/rows.h"

#include "base/common.h"
#include "base/error.h"
#include "base/text.h"
#include "data/cell.h"
#include "data/labels.h"
#include <float.h>
#include <lineal/program.h>
#include <math.h>
#include <string.h>

/* A numeric target holds classes if it has few whole values, and enough rows for each. */
enum { MOST_GUESSED_CLASSES = 16, LEAST_ROWS_PER_GUESSED_CLASS = 5 };

static Role *target_role(const Rows *rows) {
    return &rows->builder->roles->list[rows->builder->roles->inputs];
}

void rows_begin(Rows *rows) {
    const lineal_table *like = rows->builder->like;
    const Role *target = target_role(rows);
    const int64_t task = rows->builder->settings->task;
    rows->task = like ? (like->classes ? TASK_CLASSIFY : TASK_REGRESS)
                 : target->column == NO_COLUMN || target->holds == HOLDS_TIMES ? TASK_REGRESS
                 : task == AUTO && target->holds == HOLDS_TEXT                 ? TASK_CLASSIFY
                                                                               : task;
}

static const char *cell_of(const Rows *rows, const Record *record, size_t column) {
    size_t source = rows->builder->roles->list[column].column;
    /* A row of totals is still a row to predict, and its heading is no value. */
    if (!source && record->count && rows->builder->roles->list[column].holds != HOLDS_TEXT &&
        rows->builder->all_rows && cell_heads_totals(record->cells[0]))
        return "";
    return source < record->count ? record->cells[source] : "";
}

/* Finds the label's number, or gives it the next. A table like another gets none that is new. */
static lineal_status number_label(const Builder *builder, const char *label, size_t *number,
                                  lineal_error *error) {
    lineal_table *table = builder->table;
    *number = labels_find(table->labels, table->classes, label);
    if (*number < table->classes)
        return LINEAL_OK;
    char *composed = table->verbatim ? strdup(label) : text_composed(label);
    if (!composed)
        return OUT_OF_MEMORY(error);
    *number = labels_find(table->labels, table->classes, composed);
    lineal_status status = LINEAL_OK;
    if (*number == table->classes && !builder->like) {
        status = table->classes < LINEAL_MAX_REGISTERS
                     ? check_utf8(label, error)
                     : FAIL(error, LINEAL_BAD_DATA,
                            "the target '%s' has more than the limit of %d classes; see --target "
                            "and --task",
                            table->names[table->features], LINEAL_MAX_REGISTERS);
        if (!status && !table_print(&table->labels[table->classes++], "%s", composed))
            status = OUT_OF_MEMORY(error);
    }
    free(composed);
    return status;
}

static bool lacks_target(const Builder *builder, const char *cell) {
    if (builder->like &&
        labels_find(builder->like->labels, builder->like->classes, cell) < builder->like->classes)
        return false;
    return builder_lacks(builder, builder->roles->inputs, cell);
}

static lineal_status add_target(Rows *rows, const char *cell, lineal_error *error) {
    Builder *builder = rows->builder;
    lineal_table *table = builder->table;
    size_t number = 0;
    if (target_role(rows)->column == NO_COLUMN || lacks_target(builder, cell)) {
        builder_add_number(builder, table->features, table->rows, builder->all_rows ? NAN : 0);
        return LINEAL_OK;
    }
    if (rows->task == TASK_CLASSIFY) {
        lineal_status status = number_label(builder, cell, &number, error);
        builder_add_number(builder, table->features, table->rows,
                           number < table->classes ? (double)number : NO_CLASS);
        return status;
    }
    if (target_role(rows)->holds != HOLDS_TIMES)
        target_role(rows)->holds = HOLDS_NUMBERS;
    lineal_status status = builder_add_cell(builder, table->features, table->rows, cell, error);
    if (!status && rows->task == AUTO) {
        const float target = table_targets(table)[table->rows];
        status = number_label(builder, cell, &number, error);
        if (target != floorf(target) || fabsf(target) >= 0x1p24F ||
            table->classes > MOST_GUESSED_CLASSES)
            rows->task = TASK_REGRESS;
    }
    return status;
}

/* Weights are kept in proportion to the first, so that any unit fits float32. */
static lineal_status read_weight(Rows *rows, const Record *record, float *weight,
                                 lineal_error *error) {
    const Builder *builder = rows->builder;
    const size_t column = builder->roles->weights;
    const bool sigma = *builder->settings->sigma;
    const char *cell = column < record->count ? record->cells[column] : "";
    double value;
    if (cell_read(cell, builder->decimal_mark, &value) != CELL_NUMBER || !isfinite(value) ||
        value < 0 || (sigma && value == 0))
        return FAIL(error, LINEAL_BAD_DATA, "%s: column %zu holds '%s', and needs a number %s 0",
                    builder->roles->weighing, column + 1, excerpt_of(cell).text,
                    sigma ? "above" : "of at least");
    rows->first_weight = rows->first_weight > 0 ? rows->first_weight : value;
    const double ratio = value / rows->first_weight;
    *weight =
        value == 0 ? 0 : (float)fmin(fmax(sigma ? 1 / ratio / ratio : ratio, FLT_MIN), FLT_MAX);
    return LINEAL_OK;
}

static lineal_status add_row(Rows *rows, const Record *record, lineal_error *error) {
    Builder *builder = rows->builder;
    lineal_table *table = builder->table;
    const char *target = cell_of(rows, record, table->features);
    if (target_role(rows)->column != NO_COLUMN && lacks_target(builder, target)) {
        table->gaps.rows_without_target++;
        if (!builder->all_rows)
            return LINEAL_OK;
    }
    float weight = 1;
    lineal_status status =
        builder->roles->weighing ? read_weight(rows, record, &weight, error) : LINEAL_OK;
    rows->weightless += weight == 0;
    if (status || weight == 0)
        return status;
    if (table->rows == builder->capacity)
        status = builder_reserve(
            builder, MIN(table->rows * 3 / 2 + 64, MAX(LINEAL_MAX_ROWS, table->rows + 1)), error);
    builder->line = record->line;
    for (size_t input = 0; !status && input < table->features; input++)
        status = builder_add_cell(builder, input, table->rows, cell_of(rows, record, input), error);
    if (!status)
        status = add_target(rows, target, error);
    if (!status && table->weights)
        table->weights[table->rows] = weight;
    table->rows += !status;
    return status;
}

/* Every row gets a prediction, one without any value too. In a file of one column such a row is a
 * blank line, and counts if a further row follows. */
static lineal_status add_row_to_predict(Rows *rows, const Record *record, lineal_error *error) {
    if (!record->written) {
        rows->blank_lines += rows->layout->sample.width == 1;
        return LINEAL_OK;
    }
    lineal_status status = LINEAL_OK;
    for (; !status && rows->blank_lines; rows->blank_lines--)
        status = add_row(rows, &(Record){.line = record->line}, error);
    return status ? status : add_row(rows, record, error);
}

lineal_status rows_add(const Record *record, void *context, lineal_error *error) {
    Rows *rows = context;
    const Layout *layout = rows->layout;
    const bool all_rows = rows->builder->all_rows;
    if (!record->count)
        return all_rows && record->line > layout->last_line_above
                   ? add_row_to_predict(rows, record, error)
                   : LINEAL_OK;
    if (record->line < layout->first_line || record_is_fence(record))
        return LINEAL_OK;
    if (layout_is_comment(layout, record)) {
        rows->comments++;
        return LINEAL_OK;
    }
    if (!record_fits(&layout->sample, record))
        return FAIL(error, LINEAL_BAD_DATA, "the row has %zu column%s, and the others have %zu",
                    record->count, plural(record->count), layout->sample.width);
    if (all_rows)
        return add_row_to_predict(rows, record, error);
    if (target_role(rows)->column != 0 && cell_heads_totals(record->cells[0])) {
        rows->totals++;
        return LINEAL_OK;
    }
    return add_row(rows, record, error);
}

/* Two values that are plainly a yes and a no need only a few rows. */
static bool holds_classes(const lineal_table *table, const double *values) {
    bool binary =
        table->classes == 2 && MAX(values[0], values[1]) == 1 && MIN(values[0], values[1]) >= -1;
    return table->classes >= 2 &&
           table->rows >= (binary ? 4 : table->classes * LEAST_ROWS_PER_GUESSED_CLASS);
}

static void guess_task(Rows *rows) {
    lineal_table *table = rows->builder->table;
    double values[MOST_GUESSED_CLASSES] = {0};
    float *targets = table->columns[table->features];
    for (size_t label = 0; label < table->classes; label++)
        cell_read(table->labels[label], rows->layout->decimal_mark, &values[label]);
    rows->task = holds_classes(table, values) ? TASK_CLASSIFY : TASK_REGRESS;
    for (size_t row = 0; rows->task == TASK_CLASSIFY && row < table->rows; row++) {
        size_t label = 0;
        while (label + 1 < table->classes && values[label] != targets[row])
            label++;
        targets[row] = (float)label;
    }
}

lineal_status rows_finish(Rows *rows, lineal_error *error) {
    lineal_table *table = rows->builder->table;
    const bool guessed = rows->task == AUTO;
    if (guessed)
        guess_task(rows);
    if (rows->task == TASK_REGRESS) {
        table->classes = 0;
    } else {
        free(table->info[table->features].residues);
        table->info[table->features].residues = NULL;
        if (!rows->builder->like)
            labels_sort(table);
    }
    char notes[512] = "";
    size_t used = 0;
    if (rows->totals)
        used += snprintf(notes + used, sizeof notes - used, "Left out %zu row%s of totals.\n",
                         rows->totals, plural(rows->totals));
    if (rows->weightless)
        used += snprintf(notes + used, sizeof notes - used, "Left out %zu row%s of weight 0.\n",
                         rows->weightless, plural(rows->weightless));
    if (rows->builder->roles->weighing)
        used +=
            snprintf(notes + used, sizeof notes - used, "Rows are weighted by %s, column %zu.\n",
                     rows->builder->roles->weighing, rows->builder->roles->weights + 1);
    if (rows->comments)
        used +=
            snprintf(notes + used, sizeof notes - used, "Skipped %zu comment%s among the rows.\n",
                     rows->comments, plural(rows->comments));
    if (guessed && table->classes > 2)
        snprintf(notes + used, sizeof notes - used,
                 "The %zu whole values of '%s' are taken as classes; for an amount, pass --task "
                 "regress.\n",
                 table->classes, excerpt_of(lineal_table_target_name(table)).text);
    return builder_finish(rows->builder, notes, error);
}
