/* The parts of JSON output that commands share. A returned value is a new reference, or NULL. */
#pragma once

#include "model/model.h"
#include <causal.h>
#include <lineal/lineal.h>

/* Whether two results of json_of_machine are alike in what matters for speed. */
bool json_same_machine(const json_t *a, const json_t *b);

/* A member of an object that came from a file: NaN or "" where it is missing or of another type. */
double json_number_at(const json_t *object, const char *name);
const char *json_text_at(const json_t *object, const char *name);

json_t *json_series(const double *values, size_t count);

json_t *json_of_machine(const lineal_machine *machine);
json_t *json_of_table(const lineal_table *table);
/* Adds the value under `key`, and "low" and "high". Returns the object. */
json_t *json_with_estimate(json_t *object, const char *key, lineal_estimate estimate);
json_t *json_of_saving(lineal_estimate estimate);

/* The settings of these lineal_setting_group bits, with '_' for '-' in their names. */
json_t *json_of_settings(const lineal_settings *settings, unsigned groups);

/* An object with "instructions", "phases", "parts", "cache" and "readout". */
json_t *json_of_work(const lineal_work *work);

json_t *json_of_stages(const lineal_run *run);
