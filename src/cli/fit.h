/* What lineal fit shares with lineal run --by. */
#pragma once

#include "cli/command.h"

/* Fits the invocation's workload, saves the model and reports. */
lineal_status fit_and_report(const Invocation *invocation, const lineal_fit_request *request,
                             lineal_error *error);
