/* The text of a file, unpacked where it is gzipped. */
#pragma once

#include <lineal/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <zlib.h>

/* Start from zero, with the first field set. */
typedef struct {
    int descriptor;
    bool ended; /* all of the text has been given out */

    enum { SOURCE_BETWEEN, SOURCE_PACKED, SOURCE_PLAIN } state;
    bool unpacks, exhausted; /* `stream` is set up; the descriptor has no more */
    z_stream stream;
    unsigned char input[1 << 16];
} Source;

/* Fills the buffer unless the text ends first. Whatever was appended to a gzip file, packed or
 * plain, is part of its text. */
lineal_status source_read(Source *source, char *buffer, size_t capacity, size_t *size,
                          lineal_error *error);

/* Leaves the descriptor open. */
void source_clear(Source *source);
