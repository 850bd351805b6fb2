/* Config files: speed settings, and the machine that they were tuned on. */
#pragma once

#include "cli/command.h"

/* Writes the file of --save, if there is one. */
lineal_status config_save(const Invocation *invocation, const lineal_settings *settings,
                          lineal_error *error);

/* Fills in the speed settings that no flag gave. Warns on standard error about another machine, and
 * about each setting that it must pass over there. */
lineal_status config_apply(const char *path, const lineal_machine *machine,
                           lineal_settings *settings, lineal_error *error);
