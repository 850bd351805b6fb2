/* Warning of the settings on the command line that cannot apply. */
#include "cli/notices.h"

#include "cli/warnings.h"

void notify_of_run(const Invocation *invocation, lineal_run *run) {
    char text[LINEAL_NOTICES_SIZE];
    if (lineal_run_notices(run, invocation->typed, text, sizeof text) > 0)
        warn_of_lines(text, "");
}

void notify_of_evaluator(const Invocation *invocation, const lineal_evaluator *evaluator) {
    char text[LINEAL_NOTICES_SIZE];
    if (lineal_evaluator_notices(evaluator, invocation->typed, text, sizeof text) > 0)
        warn_of_lines(text, "");
}

void notify_of(const Invocation *invocation, Purpose purpose) {
    char text[LINEAL_NOTICES_SIZE];
    settings_notices(&(Circumstances){purpose, invocation->typed, invocation->typed}, text,
                     sizeof text);
    warn_of_lines(text, "");
}
