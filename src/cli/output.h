/* Files that a command writes, and its JSON object. The files were checked before the work began
 * (files.h). One that fails all the same costs neither the others nor the printed result. */
#pragma once

#include "base/text.h"
#include "cli/command.h"
#include "report/html.h"
#include "report/json.h"
#include "report/terminal.h"

/* A stream for the file that a flag names; NULL if the flag was not given, or after a failure. */
FILE *output_open(const Invocation *invocation, Flag flag);

/* Puts what was written in the old file's place, in one step. */
void output_close(Flag flag);

/* Leaves the old file as it was. */
void output_abandon(Flag flag);

/* Tells of a file that could not be written. The command goes on, and ends with a failure. */
void output_failed(const lineal_error *error);
bool any_output_failed(void);

/* Gives in turn each document that a result goes to: the page of --report, and the terminal unless
 * there is --json. It writes what comes before and after the result. Start from zero, and go on
 * until it returns false. `generations` is as below. */
bool next_document(const Invocation *invocation, const char *title, int64_t generations,
                   Document *document);

/* Under --json prints `body`, which it always takes over, after the version, release, machine and
 * the command that replays it, and adds the warnings so far to its "warnings". In the command,
 * `generations` stands in for both limits unless it is negative. */
lineal_status print_json(const Invocation *invocation, int64_t generations, json_t *body,
                         lineal_error *error);

/* Shows the JSON of a causal study, which it takes over (render.c). */
lineal_status show_study(const Invocation *invocation, json_t *study, lineal_error *error);

/* The command line that repeats an invocation, for the caller to free; NULL without memory
 * (replay.c). */
char *replay_command(const Invocation *invocation, int64_t generations);

/* Without memory jansson drops parts of what it reads or builds. The second tells whether that has
 * happened since the first. */
void json_watch_memory(void);
bool json_starved(void);
