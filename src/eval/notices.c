/* The settings that cannot apply to an evaluator. */
#include "settings/notices.h"

#include <lineal/notices.h>

int lineal_evaluator_notices(const lineal_evaluator *evaluator, const lineal_settings *given,
                             char *text, size_t size) {
    if (!evaluator)
        return -1;
    return settings_notices(
        &(Circumstances){FOR_EVALUATOR, given, lineal_evaluator_settings(evaluator)}, text, size);
}
