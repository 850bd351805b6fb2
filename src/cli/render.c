/* lineal render: a stored causal study as text or as a report. */
#include "base/error.h"
#include "base/stored.h"
#include "cli/output.h"
#include "report/study.h"

static void write_page(FILE *page, const void *study, const Provenance *provenance) {
    html_open(page, "Causal profile", provenance);
    write_study(&(Document){page, true}, study);
    html_close(page, provenance);
}

lineal_status show_study(const Invocation *invocation, json_t *study, lineal_error *error) {
    TRY(write_report(invocation, -1, NULL, write_page, study, error));
    if (invocation->flags[FLAG_JSON])
        return print_json(invocation, -1, json_incref(study), error);
    write_study(&(Document){stdout}, study);
    return LINEAL_OK;
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    const char *path = invocation->arguments[0];
    json_t *study;
    TRY(json_read(path, &study, error));
    const lineal_status status = is_study(study)
                                     ? show_study(invocation, study, error)
                                     : FAIL(error, LINEAL_BAD_DATA,
                                            "%s: it is not from 'lineal whatif --json' or "
                                            "causal_study_write_json",
                                            path);
    json_decref(study);
    return status;
}

const Command render_command = {
    .name = "render",
    .arguments = "STUDY.json",
    .summary = "Show a stored causal study, or make a report of it",
    .examples = "  lineal render study.json --report study.html\n"
                "with the file from 'lineal whatif --json' or causal_study_write_json",
    .least_arguments = 1,
    .most_arguments = 1,
    .flags = TAKES(FLAG_REPORT),
    .run = command};
