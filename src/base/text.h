/* Showing users' text. */
#pragma once

#include <stdio.h>

/* With control characters as '?', so that it can neither end a comment nor drive a terminal. */
static inline void print_text(FILE *stream, const char *text) {
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, stream);
}

/* "s" unless there is exactly one. */
static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}
