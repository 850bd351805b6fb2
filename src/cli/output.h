/* Files that a command writes, and its JSON object. */
#pragma once

#include "cli/workload.h"
#include "report/html.h"
#include "report/json.h"

typedef struct {
    const char *path;
    FILE *stream; /* NULL if the flag was not given */
    bool created;
} Output;

/* Opens the file that a flag names before the work starts, so that a bad path costs no time. It
 * refuses to overwrite an input, and an old file stays whole until something is written. */
lineal_status output_open(Output *output, const Invocation *invocation, Flag flag,
                          lineal_error *error);

/* The same for a file that is written by other means later. It leaves a pipe alone, whose reader
 * would take the closing for the end. */
lineal_status output_try(Output *output, const Invocation *invocation, Flag flag,
                         lineal_error *error);

/* Returns `status`, or else a write error. A new file that stayed empty is removed. */
lineal_status output_close(Output *output, lineal_status status, lineal_error *error);

typedef void PageWriter(FILE *page, const void *context, const Provenance *provenance);

/* Calls `writer` unless `page` is NULL. `workload` may be NULL; `generations` is as below. */
lineal_status write_report(FILE *page, const Invocation *invocation, int64_t generations,
                           const Workload *workload, PageWriter *writer, const void *context,
                           lineal_error *error);

/* Prints `body`, which it takes over, after the version, release, machine and the command
 * that replays it. In that, `generations` stands in for both limits unless it is negative. */
lineal_status print_json(const Invocation *invocation, int64_t generations, json_t *body,
                         lineal_error *error);

/* A cell of CSV, quoted if it must be. */
void write_cell(FILE *stream, const char *text);
