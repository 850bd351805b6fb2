/* Reading a table from a file: its layout from the start, then all its rows as they stream by. */
#include "base/common.h"
#include "base/error.h"
#include "base/input.h"
#include "data/body.h"
#include "data/source.h"
#include <string.h>

enum { BUFFER_BYTES = 4 * MIB };

/* Up to this many rows, a label for each may be a toy example and not a mistake. */
enum { FEW_ROWS = 4 };

typedef struct {
    Source source;
    const char *name;
    lineal_settings settings;
    Layout layout;
    Roles roles;
    Builder builder;
    Rows rows;
    Body body;
    const char *text; /* what is in the buffer */
    size_t size;
    char buffer[BUFFER_BYTES];
} Reading;

static lineal_status refill(Reading *reading, lineal_error *error) {
    reading->text = reading->buffer;
    return source_read(&reading->source, reading->buffer, sizeof reading->buffer, &reading->size,
                       error);
}

static lineal_status name_columns(Reading *reading, lineal_error *error) {
    const Record *header = reading->layout.header;
    for (size_t column = 0; column <= reading->roles.inputs; column++) {
        const size_t source = reading->roles.list[column].column;
        const char *name = source == NO_COLUMN ? "none" : header ? record_cell(header, source) : "";
        const lineal_status status = builder_name(&reading->builder, column, name, error);
        TRY(header ? WITHIN(status, error, "%zu: ", header->line) : status);
    }
    return LINEAL_OK;
}

/* Makes a table with a feature for each input. */
static lineal_status begin_table(Reading *reading, lineal_error *error) {
    Builder *builder = &reading->builder;
    const Layout *layout = &reading->layout;
    TRY(builder->like ? roles_match(&reading->roles, layout->header, layout->sample.width,
                                    builder->like, !builder->all_rows, error)
                      : roles_assign(&reading->roles, layout, &reading->settings, error));
    if (builder->like && builder->like->weight_unit > 0) /* another table may do without */
        roles_find_weights(&reading->roles, layout, &reading->settings, NULL);
    builder->decimal_mark = layout->decimal_mark;
    if (!builder_begin(builder) || !body_begin(&reading->body))
        return OUT_OF_MEMORY(error);
    rows_begin(&reading->rows);
    if (builder->like)
        return LINEAL_OK;
    builder->table->named = layout->header != NULL;
    builder->table->width = layout->sample.width;
    return name_columns(reading, error);
}

static bool describe(Reading *reading) {
    const Layout *layout = &reading->layout;
    if (reading->roles.weighing && layout->header &&
        !table_print(&reading->builder.table->weighing, "%s",
                     record_cell(layout->header, reading->roles.weights)))
        return false;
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
    const lineal_table *table = reading->builder.table;
    RecordReader reader;
    records_open(&reader, delimiter_symbol(reading->layout.sample.delimiter), body_add,
                 &reading->body, error);
    while (reading->size && !records_feed(&reader, reading->text, reading->size))
        reader.status = refill(reading, error);
    TRY(records_close(&reader, true));
    TRY(body_end(&reading->body, error));
    if (!table->rows && table->gaps.rows_without_target)
        return FAIL(error, LINEAL_BAD_DATA, "the target '%s' is missing on every row; see --target",
                    lineal_table_target_name(table));
    if (!table->rows && reading->rows.weightless)
        return FAIL(error, LINEAL_BAD_DATA, "--weights: every row has the weight 0");
    if (!table->rows)
        return FAIL(error, LINEAL_BAD_DATA, "%zu: there is no row below the header", reader.line);
    if (reading->settings.task == AUTO && reading->rows.task == TASK_CLASSIFY &&
        !reading->builder.like && table->classes == table->rows && table->rows > FEW_ROWS)
        return FAIL(error, LINEAL_BAD_DATA,
                    "the target '%s' holds a different text on every row, such as '%s'; choose "
                    "another with --target, remove any units, or pass --task classify",
                    lineal_table_target_name(table), excerpt_of(table->labels[0]).text);
    return rows_finish(&reading->rows, body_notes(&reading->body), error);
}

static lineal_status take_sample(Reading *reading, int64_t delimiter, lineal_error *error) {
    Layout *layout = &reading->layout;
    lineal_status status = sample_take(&layout->sample, reading->text, reading->size,
                                       reading->source.ended, delimiter, error);
    if (!status && reading->builder.like && reading->settings.header != OFF &&
        !match_expectations(&layout->expected, &layout->sample, reading->builder.like))
        return OUT_OF_MEMORY(error);
    return status;
}

/* Spaces within the cells of a single column look like delimiters, until its name is found. */
static lineal_status find_layout(Reading *reading, lineal_error *error) {
    Layout *layout = &reading->layout;
    lineal_status status = take_sample(reading, reading->settings.delimiter, error);
    const int64_t likeliest = layout->sample.delimiter;
    if (!status && reading->builder.like && !layout->expected.header &&
        reading->settings.delimiter == AUTO && likeliest != DELIMITER_COMMA &&
        (take_sample(reading, DELIMITER_COMMA, error) || !layout->expected.header))
        status = take_sample(reading, likeliest, error);
    return status ? status : layout_detect(layout, &reading->settings, error);
}

static lineal_status read_table(Reading *reading, lineal_error *error) {
    TRY(refill(reading, error));
    if (!reading->size)
        return FAIL(error, LINEAL_BAD_DATA, "the file is empty");
    reading->text = skip_byte_order_mark(reading->buffer);
    reading->size -= (size_t)(reading->text - reading->buffer);
    TRY(find_layout(reading, error));
    TRY(begin_table(reading, error));
    TRY(read_rows(reading, error));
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

lineal_status table_read(const char *path, const lineal_settings *settings,
                         const lineal_table *like, bool all_rows, lineal_table **table,
                         lineal_error *error) {
    REQUIRE(table, error);
    *table = NULL;
    REQUIRE(path, error);
    Reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return table_deliver(NULL, OUT_OF_MEMORY(error), table);
    reading->name = input_name(path);
    reading->settings = settings_or_defaults(settings);
    if (like)
        *reading->settings.categorical = 0; /* the other table knows better */
    reading->builder = (Builder){like, &reading->settings, &reading->roles, all_rows, true};
    reading->rows = (Rows){&reading->builder};
    reading->body = (Body){&reading->rows, &reading->layout};
    FILE *stream;
    lineal_status status = input_open(path, &stream, error);
    if (!status) {
        reading->source.descriptor = fileno(stream);
        status = blame(reading, read_table(reading, error), error);
        status = input_close(stream, path, status, error);
    }
    table_deliver(reading->builder.table, status, table);
    source_clear(&reading->source);
    body_clear(&reading->body);
    builder_clear(&reading->builder);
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
