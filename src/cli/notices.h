/* Warning of the settings on the command line that cannot apply. */
#pragma once

#include "cli/command.h"
#include "settings/notices.h"

void notify_of_run(const Invocation *invocation, lineal_run *run);
void notify_of_evaluator(const Invocation *invocation, const lineal_evaluator *evaluator);

/* For a purpose that resolves no setting. */
void notify_of(const Invocation *invocation, Purpose purpose);
