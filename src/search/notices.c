/* The settings that cannot apply to a run. */
#include "settings/notices.h"

#include "search/run.h"
#include <lineal/notices.h>

int lineal_run_notices(lineal_run *run, const lineal_settings *given, char *text, size_t size) {
    if (!run)
        return -1;
    Circumstances circumstances = {FOR_RUN, given, lineal_run_settings(run)};
    circumstances.validation_rows = run->search.validation_rows;
    return settings_notices(&circumstances, text, size);
}
