/* Keeping a command's outputs off its inputs, and off each other. */
#pragma once

#include "cli/command.h"

/* Fills any closed standard descriptor with one that is as useless, so that no file takes its
 * number and receives what was meant for it. */
void files_hold_standard_descriptors(void);

/* Before any work: fails unless every output can be written and is neither an input that the
 * command line names nor another output. Standard output counts as one. */
lineal_status files_check(const Invocation *invocation, lineal_error *error);

/* The same for a further input, or NULL. Messages call it `what`. */
lineal_status files_protect(const Invocation *invocation, const char *input, const char *what,
                            lineal_error *error);
