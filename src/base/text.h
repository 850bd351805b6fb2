/* Showing users' text. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* With control characters as '?', so that it can neither end a comment nor drive a terminal. */
static inline void print_text(FILE *stream, const char *text) {
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, stream);
}

static inline void print_line(FILE *stream, const char *text) {
    print_text(stream, text);
    fputc('\n', stream);
}

/* "s" unless there is exactly one. */
static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* A cell of CSV, quoted if it must be. Text that a spreadsheet would run as a formula gets a
 * leading apostrophe; a number is left as it is. */
void write_cell(FILE *stream, const char *text);

/* Cuts the next item off a list such as "a=1, b=2", without the spaces around its parts. `value` is
 * NULL for an item with no '='. False once none is left. */
bool next_pair(char **rest, char **name, char **value);

/* For JSON and pages: text that is not UTF-8, as a path may be, keeps only its ASCII. */
void make_utf8(char *text);
