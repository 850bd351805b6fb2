/* The command line that repeats an invocation. */
#pragma once

#include "cli/command.h"

/* `generations` stands in for both limits unless it is negative. The caller frees the line, which
 * is NULL without memory. */
char *replay_command(const Invocation *invocation, int64_t generations);
