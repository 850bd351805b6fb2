/* The model that a command line names. */
#pragma once

#include "cli/command.h"

/* Reads the first argument, and takes the candidate of --pick. */
lineal_status model_load(const Invocation *invocation, const char *path, lineal_model **model,
                         lineal_error *error);

void warn_if_irregular(const lineal_front *front, size_t candidate);
