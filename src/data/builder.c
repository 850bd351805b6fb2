/* Building a table from cells. */
#include "data/builder.h"

#include "base/common.h"
#include "base/error.h"
#include "data/cell.h"
#include <string.h>

static bool begin_column(Builder *builder, size_t column) {
    ColumnInfo *info = &builder->table->info[column];
    Seen *seen = &builder->seen[column];
    *seen = (Seen){0};
    times_begin(&seen->times, builder->settings->dates, builder->like ? &info->time : NULL);
    info->missing = 0;
    return builder->roles->list[column].holds == HOLDS_TEXT ||
           table_keep_exact(builder->table, column);
}

bool builder_begin(Builder *builder) {
    const lineal_table *like = builder->like;
    const size_t inputs = builder->roles->inputs;
    lineal_table *table = builder->table = like ? table_new_like(like, inputs) : table_new(inputs);
    builder->seen = calloc(inputs + 1, sizeof *builder->seen);
    bool made = table && builder->seen;
    for (size_t column = 0; made && column <= inputs; column++)
        made = begin_column(builder, column);
    if (!made)
        return false;
    table->gaps = (lineal_table_gaps){0};
    table->verbatim = like ? like->verbatim : builder->settings->verbatim;
    return !like || categories_expect(builder);
}

void builder_clear(Builder *builder) {
    for (size_t column = 0; builder->seen && column <= builder->roles->inputs; column++) {
        json_decref(builder->seen[column].codes);
        times_clear(&builder->seen[column].times);
    }
    free(builder->seen);
}

lineal_status builder_name(Builder *builder, size_t column, const char *name, lineal_error *error) {
    const size_t position = builder->table->info[column].position =
        builder->roles->list[column].column;
    TRY(check_utf8(name, error));
    return table_describe(builder->table, column, *name ? name : name_by_position(position).text,
                          NULL)
               ? LINEAL_OK
               : OUT_OF_MEMORY(error);
}

lineal_status builder_reserve(Builder *builder, size_t rows, lineal_error *error) {
    TRY(table_check_size(rows, builder->table->features, error));
    lineal_table *table = builder->table;
    if (builder->roles->weighing && !table->weights && !(table->weights = malloc(sizeof(float))))
        return OUT_OF_MEMORY(error);
    bool made = table_reserve(table, rows);
    for (size_t column = 0; made && column <= builder->roles->inputs; column++)
        if (builder->roles->list[column].holds == HOLDS_TIMES)
            made = times_reserve(&builder->seen[column].times, rows);
    builder->capacity = rows;
    return made ? LINEAL_OK : OUT_OF_MEMORY(error);
}

/* `items` may be NULL. */
static void move_last(void *items, size_t count, size_t size, size_t place) {
    char last[sizeof(double[2])], *bytes = items;
    if (!items)
        return;
    memcpy(last, bytes + (count - 1) * size, size);
    memmove(bytes + (place + 1) * size, bytes + place * size, (count - 1 - place) * size);
    memcpy(bytes + place * size, last, size);
}

void builder_move_last_row(Builder *builder, size_t place) {
    lineal_table *table = builder->table;
    move_last(table->lines, table->rows, sizeof(uint32_t), place);
    move_last(table->weights, table->rows, sizeof(float), place);
    for (size_t column = 0; column <= builder->roles->inputs; column++) {
        move_last(table->columns[column], table->rows, sizeof(float), place);
        move_last(table->info[column].exact, table->rows, sizeof(double), place);
        move_last(builder->seen[column].times.seconds, table->rows, sizeof(double[2]), place);
    }
}

void builder_blame(const Builder *builder, size_t column, lineal_error *error) {
    const size_t number = builder->roles->list[column].column + 1;
    if (builder->table->named)
        error_prefix(error, "column %zu (%s): ", number, builder->table->info[column].source);
    else
        error_prefix(error, "column %zu: ", number);
}

static void store(Builder *builder, size_t column, size_t row, double value) {
    ColumnInfo *info = &builder->table->info[column];
    builder->table->columns[column][row] = flush_denormal((float)value);
    info->missing += isnan(value) && builder->roles->list[column].column != NO_COLUMN;
    if (info->exact)
        info->exact[row] = value;
}

void builder_add_number(Builder *builder, size_t column, size_t row, double value) {
    if (builder->roles->list[column].holds == HOLDS_TIMES)
        times_add(&builder->seen[column].times, row, (TimeCell){TIME_NONE}, "", 0, NULL);
    else
        store(builder, column, row, value);
}

lineal_status builder_add_time(Builder *builder, size_t column, size_t row, TimeKind kind,
                               double seconds, lineal_error *error) {
    const TimeCell cell = {isnan(seconds) ? TIME_NONE : kind, {seconds, seconds}};
    return times_add(&builder->seen[column].times, row, cell, "this value", builder->line, error);
}

static bool is_error(const Builder *builder, size_t column, const char *cell) {
    return cell_is_error(cell) &&
           !(builder->table->verbatim && builder->roles->list[column].holds == HOLDS_TEXT);
}

bool builder_lacks(const Builder *builder, size_t column, const char *cell) {
    return is_error(builder, column, cell) ||
           (builder->roles->list[column].holds == HOLDS_TEXT ? cell_is_blank(cell)
                                                             : cell_kind(cell) == CELL_MISSING);
}

static lineal_status refuse_cell(const Builder *builder, size_t column, const char *cell,
                                 lineal_error *error) {
    const Excerpt shown = excerpt_of(cell);
    const bool times = builder->roles->list[column].holds == HOLDS_TIMES;
    double value;
    if (!times && cell_read(cell, builder->decimal_mark, &value) == CELL_NUMBER)
        return FAIL(error, LINEAL_BAD_DATA, "'%s' is not finite in float32", shown.text);
    if (!times && cell_kind(cell) == CELL_NUMBER)
        return FAIL(error, LINEAL_BAD_DATA,
                    "'%s' is not a number with the decimal mark '%c'; see --decimal", shown.text,
                    builder->decimal_mark);
    return FAIL(error, LINEAL_BAD_DATA, "'%s' is not %s%s", shown.text,
                times ? "a date or a time" : "a number",
                builder->like || !builder->from_file ? ""
                : column == builder->table->features
                    ? "; for classes, pass --task classify"
                    : "; mend it, or name the column in --categorical or --ignore");
}

/* A column that was empty at first is what its first value is. */
static bool settle_kind(Builder *builder, size_t column, size_t row, const char *cell) {
    Holds *holds = &builder->roles->list[column].holds;
    *holds = cell_kind(cell) == CELL_NUMBER                                     ? HOLDS_NUMBERS
             : builder->settings->dates != DATES_OFF && time_read(cell).certain ? HOLDS_TIMES
                                                                                : HOLDS_TEXT;
    if (*holds != HOLDS_TIMES)
        return true;
    if (!times_reserve(&builder->seen[column].times, builder->capacity))
        return false;
    builder->table->info[column].missing = 0;
    while (row--)
        builder_add_number(builder, column, row, NAN);
    return true;
}

/* Returns false if the cell is not what the column holds. */
static bool add_value(Builder *builder, size_t column, size_t row, const char *cell,
                      lineal_status *status, lineal_error *error) {
    double value = NAN;
    if (builder->roles->list[column].holds == HOLDS_TIMES) {
        const TimeCell time = time_read(cell);
        *status = times_add(&builder->seen[column].times, row, time, cell, builder->line, error);
        return time.kind;
    }
    /* A data frame's booleans train as numbers, and are saved as words. */
    const bool sound = cell_read(cell, builder->decimal_mark, &value) == CELL_NUMBER
                           ? isfinite((float)value)
                           : builder->like && cell_read_boolean(cell, &value);
    if (sound)
        store(builder, column, row, value);
    return sound;
}

lineal_status builder_add_cell(Builder *builder, size_t column, size_t row, const char *cell,
                               lineal_error *error) {
    const Role *role = &builder->roles->list[column];
    lineal_status status = LINEAL_OK;
    if (role->holds == HOLDS_UNKNOWN && !builder_lacks(builder, column, cell) &&
        !settle_kind(builder, column, row, cell))
        return OUT_OF_MEMORY(error);
    if (role->groups || (role->holds == HOLDS_TEXT && !builder_lacks(builder, column, cell))) {
        size_t code = 0;
        status =
            (role->groups ? groups_code : categories_code)(builder, column, cell, &code, error);
        store(builder, column, row, (double)code);
    } else if (role->holds == HOLDS_TEXT ||
               !add_value(builder, column, row, cell, &status, error)) {
        const bool may_be_anything = builder->all_rows && column == builder->table->features;
        if (!may_be_anything && !builder_lacks(builder, column, cell))
            status = refuse_cell(builder, column, cell, error);
        builder->error_cells += is_error(builder, column, cell);
        builder_add_number(builder, column, row, NAN);
    }
    if (status)
        builder_blame(builder, column, error);
    return status;
}

static lineal_status finish_times(Builder *builder, size_t column, lineal_error *error) {
    lineal_table *table = builder->table;
    const Times *times = &builder->seen[column].times;
    int order;
    lineal_status status = times_settle(times, &order, error);
    if (status) {
        builder_blame(builder, column, error);
        error_prefix(error, builder->from_file ? "%zu: " : "row %zu: ", times->doubtful_line);
        return status;
    }
    TimeScale *scale = &table->info[column].time;
    if (!builder->like)
        *scale = times_choose_scale(times, table->rows, order);
    for (size_t row = 0; row < table->rows; row++)
        store(builder, column, row, time_scaled(scale, times->seconds[row][order]));
    return LINEAL_OK;
}

lineal_status builder_finish(Builder *builder, const char *first_notes, lineal_error *error) {
    for (size_t column = 0; column <= builder->roles->inputs; column++)
        if (builder->roles->list[column].holds == HOLDS_TIMES)
            TRY(finish_times(builder, column, error));
    char *text = NULL;
    size_t size;
    FILE *notes = open_memstream(&text, &size);
    if (!notes)
        return OUT_OF_MEMORY(error);
    fputs(first_notes, notes);
    lineal_status status = categories_encode(builder, notes, error);
    bool written = !status && (builder->like || table_summarise(builder->table)) &&
                   notes_write(notes, builder);
    written = !fclose(notes) && text && written;
    free(builder->table->notes);
    builder->table->notes = text;
    return status || written ? status : OUT_OF_MEMORY(error);
}
