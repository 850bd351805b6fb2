/* Users' text as Unicode. Results are newly allocated, and NULL without memory. */
#pragma once

#include <lineal/status.h>
#include <stdbool.h>
#include <stddef.h>

/* Names and labels end up in JSON and HTML, so they must be UTF-8. */
lineal_status check_utf8(const char *text, lineal_error *error);

bool text_is_ascii(const char *text);

/* The first `size` bytes, without the spaces and no-break spaces at either end. */
char *text_trimmed(const char *text, size_t size);

/* Normalisation form C, in which a letter and its accent have one encoding. This and the next two
 * copy text that is not UTF-8 as it is. */
char *text_composed(const char *text);

/* The same for texts that differ only in case or encoding. */
char *text_folded(const char *text);

/* The same for texts that a reader could mistake: accents, spaces and a last full stop do not count
 * either. */
char *text_skeleton(const char *text);

typedef struct {
    char text[64];
} Excerpt;

/* The start of a text for a message: whole characters, and none that breaks the line. */
Excerpt excerpt_of(const char *text);
