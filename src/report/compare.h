/* Comparing two runs, benchmarks or commands, and the timings in a run's JSON that this needs. */
#pragma once

#include "measure/commands.h"
#include "measure/timings.h"
#include "report/json.h"

/* "seconds", "samples" and "slices". */
json_t *json_of_timings(const Timings *timings);

/* Reads them back. The caller frees timings->seconds, after a failure too. */
lineal_status timings_from_json(Timings *timings, const json_t *run, lineal_error *error);

/* "ratios", "parts", "change", "verdict" and "differences". */
json_t *json_of_comparison(json_t *const runs[2], const Timings timings[2]);
/* "score_ratio", "verdict" and "differences". */
json_t *json_of_suite_comparison(json_t *const suites[2]);
/* Against the first command: as for runs, with the total alone, and "rounds". */
json_t *json_of_command_comparison(const CommandTimes *times, size_t command);
void print_comparison(FILE *stream, const json_t *comparison);

/* In the form of json_of_suite, for an overlay. */
json_t *figures_of_run(const Timings *timings);
json_t *figures_of_command(const CommandTimes *times, size_t command);
