/* Files that a command writes, and its JSON object. The files were checked before the work began
 * (files.h). One that fails all the same costs neither the others nor the printed result. */
#pragma once

#include "base/text.h"
#include "cli/workload.h"
#include "report/html.h"
#include "report/json.h"

/* A stream for the file that a flag names; NULL if the flag was not given, or after a failure. */
FILE *output_open(const Invocation *invocation, Flag flag);

/* Puts what was written in the old file's place, in one step. */
void output_close(Flag flag);

/* Leaves the old file as it was. */
void output_abandon(Flag flag);

/* Tells of a file that could not be written. The command goes on, and ends with a failure. */
void output_failed(const lineal_error *error);
bool any_output_failed(void);

typedef void PageWriter(FILE *page, const void *context, const Provenance *provenance);

/* Calls `writer` if there is a --report. `workload` may be NULL; `generations` is as below. */
lineal_status write_report(const Invocation *invocation, int64_t generations,
                           const Workload *workload, PageWriter *writer, const void *context,
                           lineal_error *error);

/* Prints `body`, which it takes over, after the version, release, machine and the command
 * that replays it, and adds the warnings so far to its "warnings". In the command, `generations`
 * stands in for both limits unless it is negative. */
lineal_status print_json(const Invocation *invocation, int64_t generations, json_t *body,
                         lineal_error *error);

/* Prints the JSON of a causal study, and writes its --report (render.c). */
lineal_status show_study(const Invocation *invocation, json_t *study, lineal_error *error);

void print_failure(const lineal_error *error);
