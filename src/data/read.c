/* Reading a table from a file: its layout from the start, then all its rows as they stream by. */
#include "base/common.h"
#include "base/error.h"
#include "base/input.h"
#include "data/categories.h"
#include "data/notes.h"
#include <string.h>

enum { BUFFER_BYTES = 4 * MIB };

/* Up to this many rows, a label for each may be a toy example and not a mistake. */
enum { FEW_ROWS = 4 };

typedef struct {
    FILE *stream;
    const char *name;
    lineal_settings settings;
    Layout layout;
    Roles roles;
    RowBuilder builder;
    const char *text; /* what is in the buffer */
    size_t size;
    char buffer[BUFFER_BYTES];
} Reading;

static bool refill(Reading *reading) {
    reading->text = reading->buffer;
    reading->size = fread(reading->buffer, 1, sizeof reading->buffer, reading->stream);
    return reading->size > 0;
}

static lineal_status name_columns(Reading *reading, lineal_error *error) {
    lineal_table *table = reading->builder.table;
    const Record *header = reading->layout.header;
    table->named = header != NULL;
    table->width = reading->layout.sample.width;
    for (size_t column = 0; column <= table->features; column++) {
        size_t source = table->info[column].position = reading->roles.list[column].column;
        const char *name = source == NO_COLUMN                ? "none"
                           : header && source < header->count ? header->cells[source]
                                                              : "";
        lineal_status status = header ? check_utf8(name, error) : LINEAL_OK;
        if (status) {
            error_prefix(error, "%zu: ", header->line);
            return status;
        }
        if (!(*name ? table_print(&table->names[column], "%s", name)
                    : table_print(&table->names[column], "column %zu", source + 1)) ||
            !table_print(&table->info[column].source, "%s", table->names[column]))
            return OUT_OF_MEMORY(error);
    }
    return LINEAL_OK;
}

/* Makes a table with a feature for each input. */
static lineal_status begin_table(Reading *reading, lineal_error *error) {
    RowBuilder *builder = &reading->builder;
    const lineal_table *like = builder->like;
    Roles *roles = &reading->roles;
    lineal_status status =
        like ? roles_match(roles, &reading->layout, like, !builder->all_rows, error)
             : roles_assign(roles, &reading->layout, &reading->settings, error);
    if (status)
        return status;
    const Role *target = &roles->list[roles->inputs];
    builder->task = like                          ? (like->classes ? TASK_CLASSIFY : TASK_REGRESS)
                    : target->column == NO_COLUMN ? TASK_REGRESS
                    : reading->settings.task == AUTO && target->holds == HOLDS_TEXT
                        ? TASK_CLASSIFY
                        : reading->settings.task;
    lineal_table *table = builder->table =
        like ? table_new_like(like, like->inputs) : table_new(roles->inputs);
    if (!table || !rows_begin(builder))
        return OUT_OF_MEMORY(error);
    table->gaps = (lineal_table_gaps){0};
    for (size_t column = 0; column <= table->features; column++)
        table->info[column].missing = 0;
    return like ? LINEAL_OK : name_columns(reading, error);
}

static bool describe(Reading *reading) {
    const Layout *layout = &reading->layout;
    char delimiter[16], skipped[64] = "";
    reading->settings.delimiter = layout->sample.delimiter;
    lineal_settings_get(&reading->settings, "delimiter", delimiter, sizeof delimiter);
    if (layout->lines_skipped)
        snprintf(skipped, sizeof skipped, ", %zu line%s above the rows skipped",
                 layout->lines_skipped, layout->lines_skipped == 1 ? "" : "s");
    return table_print(&reading->builder.table->origin, "%s-separated%s, %s%s%s", delimiter,
                       layout->decimal_mark == ',' ? ", decimal commas" : "",
                       layout->header ? "with a header" : "no header", skipped,
                       reading->roles.skipped_index ? ", unnamed first column left out" : "");
}

static lineal_status read_rows(Reading *reading, lineal_error *error) {
    RowBuilder *builder = &reading->builder;
    const lineal_table *table = builder->table;
    RecordReader reader;
    records_open(&reader, delimiter_symbol(reading->layout.sample.delimiter), rows_add, builder,
                 error);
    while (!records_feed(&reader, reading->text, reading->size) && refill(reading)) {
    }
    lineal_status status = records_close(&reader, true);
    if (status)
        return status;
    if (!table->rows && table->gaps.rows_without_target)
        return FAIL(error, LINEAL_BAD_DATA, "the target '%s' is missing on every row; see --target",
                    lineal_table_target_name(table));
    if (!table->rows)
        return FAIL(error, LINEAL_BAD_DATA, "%zu: there is no row below the header", reader.line);
    if (reading->settings.task == AUTO && builder->task == TASK_CLASSIFY && !builder->like &&
        table->classes == table->rows && table->rows > FEW_ROWS)
        return FAIL(error, LINEAL_BAD_DATA,
                    "the target '%s' holds a different text on every row, such as '%.60s'; choose "
                    "another with --target, remove any units, or pass --task classify",
                    lineal_table_target_name(table), table->labels[0]);
    rows_finish(builder);
    return LINEAL_OK;
}

static lineal_status finish_table(Reading *reading, lineal_error *error) {
    RowBuilder *builder = &reading->builder;
    char *text = NULL;
    size_t size;
    FILE *notes = open_memstream(&text, &size);
    if (!notes)
        return OUT_OF_MEMORY(error);
    if (builder->totals)
        fprintf(notes, "Left out %zu row%s of totals.\n", builder->totals,
                builder->totals == 1 ? "" : "s");
    lineal_status status = categories_encode(builder, notes, error);
    if (!status)
        notes_write(notes, builder->table, !builder->like, builder->all_rows);
    bool written = !fclose(notes) && text;
    free(builder->table->notes);
    builder->table->notes = text;
    if (!status &&
        !(written && describe(reading) && (builder->like || table_summarise(builder->table))))
        return OUT_OF_MEMORY(error);
    return status;
}

/* Puts the file's name before a message, which may start with a line number. */
static lineal_status blame(const Reading *reading, lineal_status status, lineal_error *error) {
    if (status && error) {
        size_t digits = strspn(error->message, "0123456789");
        error_prefix(error,
                     digits && error->message[digits] == ':' ? "%s:" : "%s: ", reading->name);
    }
    return status;
}

static lineal_status read_table(Reading *reading, lineal_error *error) {
    if (!refill(reading))
        return FAIL(error, LINEAL_BAD_DATA, "the file is empty");
    reading->text = skip_byte_order_mark(reading->buffer);
    reading->size -= (size_t)(reading->text - reading->buffer);
    lineal_status status = layout_detect(&reading->layout, reading->text, reading->size,
                                         feof(reading->stream), &reading->settings, error);
    if (!status)
        status = begin_table(reading, error);
    if (!status)
        status = read_rows(reading, error);
    return status ? status : finish_table(reading, error);
}

/* Tells the layout which columns may hold anything, since another table knows them as text. */
static void expect_texts(lineal_settings *settings, const lineal_table *like) {
    size_t used = 0;
    *settings->categorical = 0;
    for (size_t input = 0; input < like->inputs && used < SETTING_TEXT_SIZE; input++)
        if (like->info[input].category && like->named)
            used += snprintf(settings->categorical + used, SETTING_TEXT_SIZE - used, "%s,",
                             like->info[input].source);
}

lineal_status table_read(const char *path, const lineal_settings *settings,
                         const lineal_table *like, bool all_rows, lineal_table **table,
                         lineal_error *error) {
    Reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return table_deliver(NULL, OUT_OF_MEMORY(error), table);
    reading->name = input_name(path);
    reading->settings = settings_or_defaults(settings);
    reading->builder = (RowBuilder){
        .like = like, .layout = &reading->layout, .roles = &reading->roles, .all_rows = all_rows};
    if (like)
        expect_texts(&reading->settings, like);
    lineal_status status = input_open(path, &reading->stream, error);
    if (!status) {
        status = blame(reading, read_table(reading, error), error);
        status = input_close(reading->stream, path, status, error);
    }
    table_deliver(reading->builder.table, status, table);
    rows_clear(&reading->builder);
    layout_clear(&reading->layout);
    free(reading->roles.list);
    free(reading);
    return status;
}

lineal_status lineal_table_read(const char *path, const lineal_settings *settings,
                                const lineal_table *like, lineal_table **table,
                                lineal_error *error) {
    return table_read(path, settings, like, false, table, error);
}
