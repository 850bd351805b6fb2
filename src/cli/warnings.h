/* Warnings, which go to standard error at once and are kept for the command's JSON. */
#pragma once

#include <jansson.h>

void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A warning for each line of `text` that starts with `mark`, which is left out. */
void warn_of_lines(const char *text, const char *mark);

/* A new list of all so far. */
json_t *json_of_warnings(void);
void warnings_clear(void);
