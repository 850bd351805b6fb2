/* Reading a table from a file: its layout from the start, then all its rows as they stream by. */
#include "base/common.h"
#include "base/error.h"
#include "base/input.h"
#include "data/rows.h"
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
    lineal_table *table;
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
    lineal_table *table = reading->table;
    const Record *header = reading->layout.header;
    table->named = header != NULL;
    for (size_t column = 0; column <= table->features; column++) {
        size_t source = reading->roles.sources[column];
        const char *name = header && source < header->count ? header->cells[source] : "";
        if (column == table->features && !reading->roles.has_target)
            name = "none";
        if (header && check_utf8(name, error)) {
            error_prefix(error, "%zu: ", header->line);
            return LINEAL_BAD_DATA;
        }
        if (!(*name ? table_print(&table->names[column], "%s", name)
                    : table_print(&table->names[column], "column %zu", source + 1)))
            return OUT_OF_MEMORY(error);
    }
    return LINEAL_OK;
}

static bool describe(Reading *reading) {
    const Layout *layout = &reading->layout;
    char delimiter[16], skipped[64] = "";
    reading->settings.delimiter = layout->sample.delimiter;
    lineal_settings_get(&reading->settings, "delimiter", delimiter, sizeof delimiter);
    if (layout->lines_skipped)
        snprintf(skipped, sizeof skipped, ", %zu line%s above the rows skipped",
                 layout->lines_skipped, layout->lines_skipped == 1 ? "" : "s");
    return table_print(&reading->table->origin, "%s-separated%s, %s%s%s", delimiter,
                       layout->decimal_mark == ',' ? ", decimal commas" : "",
                       layout->header ? "with a header" : "no header", skipped,
                       reading->roles.skipped_index ? ", unnamed first column left out" : "");
}

static lineal_status read_rows(Reading *reading, lineal_error *error) {
    RowBuilder builder = {reading->table, &reading->layout, &reading->roles, reading->settings.task,
                          0};
    if (!reading->roles.has_target)
        builder.task = TASK_REGRESS;
    else if (builder.task == AUTO &&
             !reading->layout.numeric[reading->roles.sources[reading->roles.features]])
        builder.task = TASK_CLASSIFY;

    RecordReader reader;
    records_open(&reader, delimiter_symbol(reading->layout.sample.delimiter), rows_add, &builder,
                 error);
    while (!records_feed(&reader, reading->text, reading->size) && refill(reading)) {
    }
    lineal_status status = records_close(&reader, true);
    if (status)
        return status;
    if (!reading->table->rows)
        return FAIL(error, LINEAL_BAD_DATA, "%zu: there is no row below the header", reader.line);
    if (reading->settings.task == AUTO && builder.task == TASK_CLASSIFY &&
        reading->table->classes == reading->table->rows && reading->table->rows > FEW_ROWS)
        return FAIL(error, LINEAL_BAD_DATA,
                    "the target '%s' holds a different text on every row, such as '%.60s'; choose "
                    "another with --target, remove any units, or pass --task classify",
                    lineal_table_target_name(reading->table), reading->table->labels[0]);
    rows_finish(&builder);
    return describe(reading) ? LINEAL_OK : OUT_OF_MEMORY(error);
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

static lineal_status read_table(Reading *reading, const lineal_table *like, lineal_error *error) {
    if (!refill(reading))
        return FAIL(error, LINEAL_BAD_DATA, "the file is empty");
    reading->text = skip_byte_order_mark(reading->buffer);
    reading->size -= (size_t)(reading->text - reading->buffer);
    lineal_status status = layout_detect(&reading->layout, reading->text, reading->size,
                                         feof(reading->stream), &reading->settings, error);
    if (status)
        return status;
    if (like)
        reading->settings.task = like->classes ? TASK_CLASSIFY : TASK_REGRESS;
    if (like && like->named && reading->layout.header && !*reading->settings.target)
        settings_suggest(&reading->settings, "target", lineal_table_target_name(like));
    status = roles_assign(&reading->roles, &reading->layout, &reading->settings, error);
    if (status)
        return status;
    reading->table = table_new(reading->roles.features);
    status = reading->table ? name_columns(reading, error) : OUT_OF_MEMORY(error);
    if (!status)
        status = read_rows(reading, error);
    return !status && like ? table_align(reading->table, like, error) : status;
}

lineal_status lineal_table_read(const char *path, const lineal_settings *settings,
                                const lineal_table *like, lineal_table **table,
                                lineal_error *error) {
    Reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return table_deliver(NULL, OUT_OF_MEMORY(error), table);
    reading->name = input_name(path);
    reading->settings = settings_or_defaults(settings);
    lineal_status status = input_open(path, &reading->stream, error);
    if (!status) {
        status = blame(reading, read_table(reading, like, error), error);
        status = input_close(reading->stream, path, status, error);
    }
    table_deliver(reading->table, status, table);
    layout_clear(&reading->layout);
    free(reading->roles.sources);
    free(reading);
    return status;
}
