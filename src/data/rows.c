/* Turning the records of a file into the rows of a table. */
#include "data/rows.h"

#include "base/common.h"
#include "base/error.h"
#include "base/text.h"
#include "data/cell.h"
#include <float.h>
#include <lineal/program.h>
#include <math.h>
#include <string.h>

/* A numeric target holds classes if it has few whole values, and enough rows for each. */
enum { MOST_GUESSED_CLASSES = 16, LEAST_ROWS_PER_GUESSED_CLASS = 5 };
enum { LEAST_LAW_VALUES = 4, MOST_PAIRS_OF_VALUES = 128, MOST_PAIRED_FEATURES = 16 };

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

static const char *cell_of(const Rows *rows, const Row *row, size_t column) {
    const Role *role = &rows->builder->roles->list[column];
    if (role->column >= row->record->count || (row->is_total && role == target_role(rows)))
        return "";
    const char *cell = row->record->cells[role->column];
    const bool is_label = row->is_total && role->holds != HOLDS_TEXT &&
                          isnan(row->numbers[role->column]) && !time_read(cell).kind;
    return is_label ? "" : cell;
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
    const Spellings others = builder->like ? category_spellings(label) : (Spellings){0};
    for (size_t i = 0; *number == table->classes && i < others.count; i++)
        *number = labels_find(table->labels, table->classes, others.texts[i]);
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
    const char *cell = record_cell(record, column);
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

static lineal_status add_input(Rows *rows, const Row *row, size_t input, lineal_error *error) {
    Builder *builder = rows->builder;
    const Role *role = &builder->roles->list[input];
    if (role->holds != HOLDS_NUMBERS || role->column >= row->record->count ||
        isnan(row->numbers[role->column]))
        return builder_add_cell(builder, input, builder->table->rows, cell_of(rows, row, input),
                                error);
    builder_add_number(builder, input, builder->table->rows, row->numbers[role->column]);
    return LINEAL_OK;
}

lineal_status rows_add(Rows *rows, const Row *row, lineal_error *error) {
    const Record *record = row->record;
    Builder *builder = rows->builder;
    lineal_table *table = builder->table;
    const char *target = cell_of(rows, row, table->features);
    if (target_role(rows)->column != NO_COLUMN && lacks_target(builder, target)) {
        table->gaps.rows_without_target++;
        if (!builder->all_rows)
            return LINEAL_OK;
    }
    float weight = 1;
    if (builder->roles->weighing)
        TRY(read_weight(rows, record, &weight, error));
    weight = builder->all_rows ? fmaxf(weight, FLT_MIN) : weight;
    rows->weightless += weight == 0;
    if (weight == 0)
        return LINEAL_OK;
    if (!table->lines && !(table->lines = calloc(builder->capacity + 1, sizeof *table->lines)))
        return OUT_OF_MEMORY(error);
    if (table->rows == builder->capacity)
        TRY(builder_reserve(
            builder, MIN(table->rows * 3 / 2 + 64, MAX(LINEAL_MAX_ROWS, table->rows + 1)), error));
    builder->line = record->line;
    for (size_t input = 0; input < table->features; input++)
        TRY(add_input(rows, row, input, error));
    TRY(add_target(rows, target, error));
    if (table->weights)
        table->weights[table->rows] = weight;
    table->lines[table->rows++] = (uint32_t)record->line;
    return LINEAL_OK;
}

/* Whether two features take few pairs of values, each of which always has the same target. */
static bool determine_target(const lineal_table *table, size_t a, size_t b) {
    const float *first = table->columns[a], *second = table->columns[b],
                *targets = table_targets(table);
    size_t seen[MOST_PAIRS_OF_VALUES], count = 0;
    for (size_t row = 0; row < table->rows; row++) {
        size_t like = 0;
        while (like < count &&
               (first[seen[like]] != first[row] || second[seen[like]] != second[row]))
            like++;
        if (like < count ? targets[seen[like]] != targets[row] : count == MOST_PAIRS_OF_VALUES)
            return false;
        if (like == count)
            seen[count++] = row;
    }
    return 2 * count <= table->rows;
}

/* Several whole numbers that one or two numeric columns give exactly are amounts that follow a law.
 */
static bool follows_law(const lineal_table *table) {
    const size_t features = MIN(table->features, MOST_PAIRED_FEATURES);
    if (table->classes < LEAST_LAW_VALUES)
        return false;
    for (size_t a = 0; a < features; a++)
        for (size_t b = a; b < features; b++)
            if (!table->info[a].category && !table->info[b].category &&
                determine_target(table, a, b))
                return true;
    return false;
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
        cell_read(table->labels[label], rows->builder->decimal_mark, &values[label]);
    rows->task = holds_classes(table, values) &&
                         (is_class_loss(rows->builder->settings->loss) || !follows_law(table))
                     ? TASK_CLASSIFY
                     : TASK_REGRESS;
    for (size_t row = 0; rows->task == TASK_CLASSIFY && row < table->rows; row++) {
        size_t label = 0;
        while (label + 1 < table->classes && values[label] != targets[row])
            label++;
        targets[row] = (float)label;
    }
}

lineal_status rows_finish(Rows *rows, Phrase notes, lineal_error *error) {
    lineal_table *table = rows->builder->table;
    const bool guessed = rows->task == AUTO;
    if (guessed)
        guess_task(rows);
    if (rows->task == TASK_REGRESS) {
        table->classes = 0;
    } else {
        free(table->info[table->features].exact);
        table->info[table->features].exact = NULL;
        if (!rows->builder->like)
            labels_sort(table);
    }
    table->has_error_bars = table->weights && *rows->builder->settings->sigma;
    table->weight_unit = table->has_error_bars ? pow(rows->first_weight, -2) : rows->first_weight;
    if (rows->weightless)
        phrase_add(&notes, "Left out %zu row%s of weight 0.\n", rows->weightless,
                   plural(rows->weightless));
    if (rows->builder->roles->weighing)
        phrase_add(&notes, "Rows are weighted by %s, column %zu.\n", rows->builder->roles->weighing,
                   rows->builder->roles->weights + 1);
    if (guessed && table->classes > 2)
        phrase_add(&notes,
                   "The %zu whole values of '%s' are taken as classes; for an amount, pass --task "
                   "regress.\n",
                   table->classes, excerpt_of(lineal_table_target_name(table)).text);
    return builder_finish(rows->builder, notes.text, error);
}
