/* Delimited text to records, through libcsv, with line numbers. */
#pragma once

#include <csv.h>
#include <lineal/status.h>
#include <stdbool.h>
#include <string.h>

/* Cells are trimmed and unquoted. Empty ones at the end are dropped, so there may be none. */
typedef struct {
    char **cells;
    size_t count;
    size_t line;    /* where it starts, from 1 */
    size_t written; /* cells, with the empty ones at the end; 0 for a blank line */
} Record;

/* False without memory. Call record_clear on the copy in either case. */
bool record_copy(Record *copy, const Record *record);
void record_clear(Record *record);

/* Empty past the last. */
static inline const char *record_cell(const Record *record, size_t column) {
    return column < record->count ? record->cells[column] : "";
}

/* A line that opens or closes a block of code in Markdown. */
static inline bool record_is_fence(const Record *record) {
    return record->count == 1 && record->written == 1 &&
           (!strncmp(record->cells[0], "```", 3) || !strncmp(record->cells[0], "~~~", 3));
}

/* The record is valid during the call. A failure ends the reading, and its message starts with
 * the line number. */
typedef lineal_status RecordSink(const Record *record, void *context, lineal_error *error);

typedef struct {
    struct csv_parser parser;
    RecordSink *sink;
    void *context;
    lineal_error *error;
    lineal_status status;
    Record record;
    size_t capacity; /* of record.cells */
    size_t line, record_bytes;
    bool after_return; /* the last byte was CR, so a LF ends no further line */
} RecordReader;

/* A delimiter of ' ' means any run of spaces and tabs. */
void records_open(RecordReader *reader, char delimiter, RecordSink *sink, void *context,
                  lineal_error *error);

/* Takes the text in pieces of any size. A failure's message starts with the line number. */
lineal_status records_feed(RecordReader *reader, const char *text, size_t size);

/* Frees the reader, and returns its status. If the text is `complete`, the last record is read. */
lineal_status records_close(RecordReader *reader, bool complete);
