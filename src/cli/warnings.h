/* Warnings, which go to standard error at once and are kept for the command's JSON. */
#pragma once

#include "cli/command.h"
#include "settings/notices.h"

/* A line on standard error; `kind` is "" for a failure. */
void print_complaint(const char *kind, const char *text);

void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A warning for each line of `text` that starts with `mark`, which is left out. */
void warn_of_lines(const char *text, const char *mark);

/* Of the warnings among notes that the report prints too. A terminal gets them only there. */
void warn_of_notes(const Invocation *invocation, const char *notes);

/* A new list of all so far. */
json_t *json_of_warnings(void);
void warnings_clear(void);

/* Warn of the settings on the command line that cannot apply. The last is for a purpose that
 * resolves no setting. */
void notify_of_run(const Invocation *invocation, lineal_run *run);
void notify_of_evaluator(const Invocation *invocation, const lineal_evaluator *evaluator);
void notify_of(const Invocation *invocation, Purpose purpose);
