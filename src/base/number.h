/* Numbers to and from text, the same in every locale. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char text[32];
} NumberText;

/* As strtof in the C locale. */
float number_scan_float(const char *text, char **end);

/* These take the whole of `text`, or return false. A real may be infinite or NaN. */
bool number_parse_real(const char *text, double *value);
bool number_parse_count(const char *text, int64_t *value);

/* Short text that reads back as the same value. */
NumberText number_format_float(float value);
NumberText number_format_real(double value);

/* To so many significant decimal digits. */
double number_round(double value, int digits);
