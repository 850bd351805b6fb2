/* Warnings, which go to standard error at once and are kept for the command's JSON. */
#pragma once

#include <jansson.h>

void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A warning for each line of `text`. */
void warn_of_each(const char *text);

/* Keeps each line of a text that the result shows by other means. */
void warnings_keep(const char *text);

/* A new list of all so far. */
json_t *json_of_warnings(void);
void warnings_clear(void);
