/* The parts of JSON output that commands share. Each function returns a new reference, or NULL. */
#pragma once

#include <jansson.h>
#include <lineal/lineal.h>

/* null if it is not finite. */
json_t *json_finite(double value);
json_t *json_series(const double *values, size_t count);

json_t *json_of_machine(const lineal_machine *machine);
json_t *json_of_table(const lineal_table *table);
json_t *json_of_score(const lineal_score *score);

/* The settings of these lineal_setting_group bits, with '_' for '-' in their names. */
json_t *json_of_settings(const lineal_settings *settings, unsigned groups);

/* An object with "instructions", "phases" and "cache". */
json_t *json_of_work(const lineal_work *work);

/* Program text, a line for each instruction. */
json_t *json_of_program(const lineal_instruction *code, size_t length);
