/* Opening the text files that users name. */
#pragma once

#include "base/phrase.h"
#include <lineal/status.h>

/* "-" is standard input. */
lineal_status input_open(const char *path, FILE **stream, lineal_error *error);

/* Closes the stream. Returns a read error if there was one, and otherwise `status`. */
lineal_status input_close(FILE *stream, const char *path, lineal_status status,
                          lineal_error *error);

/* The whole file, which the caller frees; NULL after a failure. */
lineal_status input_read_text(const char *path, char **text, lineal_error *error);

/* The same for up to `most` bytes of any kind. */
lineal_status input_read_bytes(const char *path, size_t most, char **bytes, size_t *size,
                               lineal_error *error);

/* Of a file of the system's: the rest of the first line that starts so, or nothing. */
Phrase input_line(const char *path, const char *start);

/* What messages call the file. */
const char *input_name(const char *path);

const char *skip_byte_order_mark(const char *text);
