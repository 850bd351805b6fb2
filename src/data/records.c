/* Delimited text to records, through libcsv, with line numbers. */
#include "data/records.h"

#include "base/error.h"
#include "data/unicode.h"
#include <lineal/table.h>

bool record_copy(Record *copy, const Record *record) {
    *copy = (Record){calloc(record->count, sizeof *copy->cells), 0, record->line, record->written};
    while (copy->cells && copy->count < record->count &&
           (copy->cells[copy->count] = strdup(record->cells[copy->count])))
        copy->count++;
    return copy->count == record->count;
}

void record_clear(Record *record) {
    while (record->count)
        free(record->cells[--record->count]);
    free(record->cells);
    record->cells = NULL;
}

static void on_cell(void *text, size_t size, void *context) {
    RecordReader *reader = context;
    Record *record = &reader->record;
    if (reader->status || (!size && csv_get_delim(&reader->parser) == ' '))
        return;
    if (record->count == LINEAL_MAX_COLUMNS) {
        reader->status =
            FAIL(reader->error, LINEAL_BAD_DATA, "%zu: there are more than the limit of %d columns",
                 record->line, LINEAL_MAX_COLUMNS);
        return;
    }
    if (record->count == reader->capacity) {
        char **grown = reallocarray(record->cells, 2 * reader->capacity + 16, sizeof *grown);
        if (!grown) {
            reader->status = OUT_OF_MEMORY(reader->error);
            return;
        }
        record->cells = grown;
        reader->capacity = 2 * reader->capacity + 16;
    }
    /* libcsv trims outside quotes only, and spreadsheets also pad with no-break spaces. */
    record->cells[record->count] = text_trimmed(size ? text : "", size);
    if (record->cells[record->count])
        record->count++;
    else
        reader->status = OUT_OF_MEMORY(reader->error);
}

static void on_record(int terminator, void *context) {
    RecordReader *reader = context;
    Record *record = &reader->record;
    record->written = record->count;
    while (record->count && !*record->cells[record->count - 1])
        free(record->cells[--record->count]);
    /* The LF of a CRLF ends no line of its own. */
    const bool is_line = record->written || terminator != '\n' || record->line < reader->line;
    if (is_line && !reader->status)
        reader->status = reader->sink(record, reader->context, reader->error);
    while (record->count)
        free(record->cells[--record->count]);
    record->line = reader->line;
    reader->record_bytes = 0;
}

void records_open(RecordReader *reader, char delimiter, RecordSink *sink, void *context,
                  lineal_error *error) {
    *reader = (RecordReader){
        .sink = sink, .context = context, .error = error, .line = 1, .record.line = 1};
    csv_init(&reader->parser, CSV_REPALL_NL);
    csv_set_delim(&reader->parser, (unsigned char)delimiter);
}

static void parse(RecordReader *reader, const char *text, size_t size) {
    if ((reader->record_bytes += size) > LINEAL_MAX_LINE_BYTES)
        reader->status = FAIL(
            reader->error, LINEAL_BAD_DATA,
            "%zu: the row is longer than the limit of %d bytes, or a quote in it is never closed",
            reader->record.line, LINEAL_MAX_LINE_BYTES);
    else if (csv_parse(&reader->parser, text, size, on_cell, on_record, reader) != size)
        reader->status = OUT_OF_MEMORY(reader->error);
}

/* Hands libcsv one line at a time, so that each record knows where it starts. */
lineal_status records_feed(RecordReader *reader, const char *text, size_t size) {
    bool spaced = csv_get_delim(&reader->parser) == ' ';
    const char *start = text, *end = text + size;
    for (const char *at = text; at < end && !reader->status; at++) {
        bool ends_line = *at == '\r' || *at == '\n';
        reader->line += ends_line && !(*at == '\n' && reader->after_return);
        reader->after_return = *at == '\r';
        if (ends_line || (spaced && *at == '\t')) {
            parse(reader, start, (size_t)(at - start));
            parse(reader, ends_line ? at : " ", 1);
            start = at + 1;
        } else if (!*at) {
            reader->status =
                FAIL(reader->error, LINEAL_BAD_DATA,
                     "%zu: there is a NUL byte; save the table as UTF-8 text", reader->line);
        }
    }
    if (!reader->status)
        parse(reader, start, (size_t)(end - start));
    return reader->status;
}

lineal_status records_close(RecordReader *reader, bool complete) {
    csv_set_opts(&reader->parser, CSV_STRICT | CSV_STRICT_FINI);
    if (complete && !reader->status && csv_fini(&reader->parser, on_cell, on_record, reader))
        reader->status = FAIL(reader->error, LINEAL_BAD_DATA, "%zu: a quote is never closed",
                              reader->record.line);
    record_clear(&reader->record);
    csv_free(&reader->parser);
    return reader->status;
}
