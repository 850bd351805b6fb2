/* The settings that cannot apply to a run. */
#include "settings/notices.h"

#include <lineal/notices.h>

int lineal_run_notices(lineal_run *run, const lineal_settings *given, char *text, size_t size) {
    if (!run)
        return -1;
    Circumstances circumstances = {FOR_RUN, given, lineal_run_settings(run)};
    /* A resumed run's front takes a while to score, so it is asked for only if need be. */
    const lineal_front *front =
        given && setting_given(given, "validation") ? lineal_run_front(run) : NULL;
    circumstances.validation_rows = front ? front->validation_rows : 0;
    return settings_notices(&circumstances, text, size);
}
