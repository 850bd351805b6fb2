/* What all files of JSON that users keep have in common. */
#pragma once

#include <jansson.h>
#include <lineal/status.h>

/* A failure's message starts with `name` and the line. */
lineal_status json_parse(const char *text, const char *name, json_t **value, lineal_error *error);

/* Reads a file, "-" being standard input. */
lineal_status json_read(const char *path, json_t **value, lineal_error *error);

/* Fails with LINEAL_BAD_DATA unless the object's "format" is "lineal-" and `kind`, and its
 * "version" is from 1 to `newest`. `maker` is the command that writes one. */
lineal_status stored_check(const json_t *object, const char *kind, int newest, const char *maker,
                           lineal_error *error);

/* null if it is not finite. */
json_t *json_finite(double value);

double json_number_or(const json_t *object, const char *key, double otherwise);
