/* Files that a command writes, and its JSON object. */
#pragma once

#include "cli/command.h"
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

/* Returns `status`, or else a write error. A new file that stayed empty is removed. */
lineal_status output_close(Output *output, lineal_status status, lineal_error *error);

/* The command line that gives the same result; the caller frees it. Unless `generations` is
 * negative, it stands in for the time limit and the generation limit. */
char *replay_command(const Invocation *invocation, int64_t generations);

/* Prints `body`, which it takes over, after the version, release, machine and replay command. */
lineal_status print_json(const Invocation *invocation, int64_t generations, json_t *body,
                         lineal_error *error);
