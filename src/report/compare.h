/* Timings in a run's JSON, and the comparison of two such runs. */
#pragma once

#include "measure/timings.h"
#include "report/json.h"

/* "seconds", "samples" and "slices". */
json_t *json_of_timings(const Timings *timings);

/* Reads them back. The caller frees timings->seconds, after a failure too. */
lineal_status timings_from_json(Timings *timings, const json_t *run, lineal_error *error);

/* "ratios", "parts", "change", "verdict" and "differences". */
json_t *json_of_comparison(json_t *const runs[2], const Timings timings[2]);
void print_comparison(FILE *stream, const json_t *comparison);
