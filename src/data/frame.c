/* Tables from typed columns, such as a data frame's. */
#include "base/error.h"
#include "data/builder.h"

#include "data/cell.h"
#include <lineal/program.h>
#include <string.h>

/* From the year 1000 to 9999, in seconds since 1970, as dates in text go. */
static const double first_time = -30610224000.0, last_time = 253402300800.0;

typedef struct {
    const lineal_column *columns;
    size_t count, rows, classes;
} Frame;

static bool has_texts(const lineal_column *column) {
    return column->type == LINEAL_TEXTS || column->type == LINEAL_CATEGORIES;
}

static lineal_status check_frame(const Frame *frame, bool has_target, lineal_error *error) {
    REQUIRE(frame->columns, error);
    if (!frame->rows || frame->count <= has_target)
        return FAIL(error, LINEAL_BAD_DATA, "a table needs at least one row and one feature");
    TRY(table_check_size(frame->rows, frame->count - has_target, error));
    for (size_t i = 0; i < frame->count; i++) {
        const lineal_column *column = &frame->columns[i];
        if ((unsigned)column->type > LINEAL_CATEGORIES ||
            (has_texts(column) ? !column->texts : !column->numbers))
            return FAIL(error, LINEAL_BAD_SETTING,
                        "columns[%zu] has an unknown type, or lacks the values of its type", i);
    }
    return LINEAL_OK;
}

static lineal_status check_target(const Frame *frame, lineal_error *error) {
    const lineal_column *target = &frame->columns[frame->count - 1];
    if (has_texts(target) || (frame->classes && target->type != LINEAL_NUMBERS))
        return FAIL(error, LINEAL_BAD_SETTING, "the target must be given as numbers");
    TRY(table_check_classes(frame->classes, error));
    for (size_t row = 0; row < frame->rows; row++)
        TRY(table_check_target(target->numbers[row], row, frame->classes, error));
    return LINEAL_OK;
}

static char *cell_at(const lineal_column *column, size_t row) {
    const char *text = column->texts[row] ? column->texts[row] : "";
    return text_trimmed(text, strlen(text));
}

/* Texts are dates by the vote that a file's first rows take. They are numbers if only a word for a
 * gap, such as ? or #DIV/0!, can have kept them from being typed so. False without memory. */
static bool find_kind(const Builder *builder, const lineal_column *column, size_t rows,
                      Holds *holds) {
    DateVotes votes = {0};
    size_t kinds[CELL_TEXT + 1] = {0};
    for (size_t row = 0; column->type == LINEAL_TEXTS && row < rows &&
                         (date_votes_open(&votes) || !kinds[CELL_TEXT]);
         row++) {
        char *cell = cell_at(column, row);
        if (!cell)
            return false;
        double value;
        kinds[cell_is_error(cell) ? CELL_MISSING : cell_read(cell, '.', &value)] += *cell != 0;
        if (!cell_is_error(cell) && date_votes_open(&votes))
            date_votes_add(&votes, cell, true);
        free(cell);
    }
    const bool numbers = kinds[CELL_NUMBER] && kinds[CELL_MISSING] && !kinds[CELL_TEXT];
    const bool dates = builder->settings->dates != DATES_OFF && date_votes_won(&votes);
    *holds = column->type == LINEAL_NUMBERS || numbers ? HOLDS_NUMBERS
             : !has_texts(column) || dates             ? HOLDS_TIMES
                                                       : HOLDS_TEXT;
    return true;
}

static lineal_status add_typed(Builder *builder, size_t role, size_t row,
                               const lineal_column *column, lineal_error *error) {
    const double value = column->numbers[row];
    const Holds holds = builder->roles->list[role].holds;
    const TimeKind kind = column->type == LINEAL_TIMES       ? TIME_DATE
                          : column->type == LINEAL_DURATIONS ? TIME_CLOCK
                                                             : TIME_NONE;
    const TimeKind expected = builder->table->info[role].time.kind;
    if (isnan(value) || (holds == HOLDS_NUMBERS && !kind && isfinite((float)value))) {
        builder_add_number(builder, role, row, value);
        return LINEAL_OK;
    }
    if (builder->like && (holds == HOLDS_TEXT || kind != expected))
        return FAIL(error, LINEAL_BAD_DATA, "in training it held %s",
                    holds == HOLDS_TEXT      ? "text"
                    : expected == TIME_DATE  ? "dates"
                    : expected == TIME_CLOCK ? "times of day or durations"
                                             : "numbers");
    if (!kind)
        return FAIL(error, LINEAL_BAD_DATA, "the value is not finite in float32");
    if (!(value >= first_time && value < last_time))
        return FAIL(error, LINEAL_BAD_DATA, "the time is outside the years 1000 to 9999");
    return builder_add_time(builder, role, row, kind, value, error);
}

static lineal_status add_column(Builder *builder, const Frame *frame, size_t role,
                                lineal_error *error) {
    const size_t place = builder->roles->list[role].column;
    lineal_status status = LINEAL_OK;
    for (size_t row = 0; !status && row < frame->rows; row++) {
        builder->line = row + 1;
        if (place == NO_COLUMN) {
            builder_add_number(builder, role, row, NAN);
        } else if (has_texts(&frame->columns[place])) {
            char *cell = cell_at(&frame->columns[place], row);
            status =
                cell ? builder_add_cell(builder, role, row, cell, error) : OUT_OF_MEMORY(error);
            free(cell);
        } else if ((status = add_typed(builder, role, row, &frame->columns[place], error))) {
            builder_blame(builder, role, error);
        }
    }
    return WITHIN(status, error, "row %zu: ", builder->line);
}

static lineal_status name_column(Builder *builder, const Frame *frame, size_t column,
                                 lineal_error *error) {
    const char *given = frame->columns[column].name;
    const bool is_target = column + 1 == frame->count;
    const Phrase plain = is_target ? PHRASE("y") : PHRASE("f%zu", column + 1);
    builder->table->named |= given && !is_target;
    char *name = given ? text_trimmed(given, strlen(given)) : strdup(plain.text);
    lineal_status status = name ? builder_name(builder, column, name, error) : OUT_OF_MEMORY(error);
    free(name);
    return status;
}

static lineal_status begin_training(Builder *builder, const Frame *frame, lineal_error *error) {
    TRY(check_target(frame, error));
    Roles *roles = builder->roles;
    *roles = (Roles){frame->count - 1, calloc(frame->count, sizeof *roles->list)};
    bool made = roles->list;
    for (size_t column = 0; made && column < frame->count; column++) {
        roles->list[column].column = column;
        made = find_kind(builder, &frame->columns[column], frame->rows, &roles->list[column].holds);
    }
    if (!made || !builder_begin(builder))
        return OUT_OF_MEMORY(error);
    lineal_table *table = builder->table;
    table->width = frame->count;
    for (; table->classes < frame->classes; table->classes++)
        if (!table_print(&table->labels[table->classes], "%zu", table->classes))
            return OUT_OF_MEMORY(error);
    if (table->classes) {
        free(table->info[table->features].exact);
        table->info[table->features].exact = NULL;
    }
    for (size_t column = 0; column < frame->count; column++)
        TRY(name_column(builder, frame, column, error));
    return LINEAL_OK;
}

static lineal_status begin_predicting(Builder *builder, const Frame *frame, lineal_error *error) {
    const lineal_table *like = builder->like;
    const size_t wanted = like->width - (like->info[like->features].position != NO_COLUMN);
    if (frame->count != wanted)
        return FAIL(error, LINEAL_BAD_DATA,
                    "there are %zu columns, and the training table had %zu beside its target",
                    frame->count, wanted);
    lineal_status status = roles_match(builder->roles, NULL, frame->count, like, false, error);
    return status || builder_begin(builder) ? status : OUT_OF_MEMORY(error);
}

static lineal_status build(Builder *builder, const Frame *frame, lineal_error *error) {
    TRY(check_frame(frame, !builder->like, error));
    TRY((builder->like ? begin_predicting : begin_training)(builder, frame, error));
    TRY(builder_reserve(builder, frame->rows, error));
    for (size_t role = 0; role <= builder->roles->inputs; role++)
        TRY(add_column(builder, frame, role, error));
    builder->table->rows = frame->rows;
    TRY(builder_finish(builder, "", error));
    return table_print(&builder->table->origin, "typed columns") ? LINEAL_OK : OUT_OF_MEMORY(error);
}

lineal_status table_from_columns(const lineal_column *columns, size_t count, size_t rows,
                                 size_t classes, const lineal_settings *settings,
                                 const lineal_table *like, lineal_table **table,
                                 lineal_error *error) {
    REQUIRE(table, error);
    const lineal_settings resolved = settings_or_defaults(settings);
    Roles roles = {0};
    Builder builder = {like, &resolved, &roles, .all_rows = like != NULL, .decimal_mark = '.'};
    lineal_status status = build(&builder, &(Frame){columns, count, rows, classes}, error);
    table_deliver(builder.table, status, table);
    builder_clear(&builder);
    free(roles.list);
    return status;
}

lineal_status lineal_table_from_columns(const lineal_column *columns, size_t count, size_t rows,
                                        size_t classes, const lineal_settings *settings,
                                        lineal_table **table, lineal_error *error) {
    return table_from_columns(columns, count, rows, classes, settings, NULL, table, error);
}
