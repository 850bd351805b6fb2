/* Numbers to and from text, the same in every locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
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

/* Of two doubles, for qsort. */
int number_compare(const void *a, const void *b);

/* Sorts records of up to four doubles by their first. Unlike qsort it never allocates, so a
 * generation may call it. */
void number_sort(void *records, size_t count, size_t size);

/* The number that sorting would put in this place. It reorders them, and none may be NaN. */
double number_select(double *numbers, size_t count, size_t place);

/* above / below times pi to a power. */
typedef struct {
    double above, below;
    int pi_power;
} Fraction;

double fraction_value(Fraction fraction);

/* The simplest fraction within `tolerance`, a share of the value. It finds only those that are too
 * simple to lie so near by chance. */
bool number_near_fraction(double value, double tolerance, Fraction *fraction);

/* Whether it is, but for rounding, a simple fraction whose decimal digits never end. */
bool number_as_fraction(double value, Fraction *fraction);

/* The simple fraction or the shortest decimal that rounds to it. */
double number_of_float(float value);
