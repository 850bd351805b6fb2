/* lineal render: a stored causal study as text or as a report. */
#include "base/stored.h"
#include "cli/output.h"
#include "report/study.h"

lineal_status show_study(const Invocation *invocation, json_t *study, lineal_error *error) {
    for (Document document = {0}; next_document(invocation, "Causal profile", -1, &document);)
        write_study(&document, study);
    return print_json(invocation, -1, study, error);
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    const char *path = invocation->arguments[0];
    json_t *study;
    TRY(json_read(path, &study, error));
    if (is_study(study))
        return show_study(invocation, study, error);
    json_decref(study);
    return FAIL(error, LINEAL_BAD_DATA,
                "%s: it is not from 'lineal whatif --json' or causal_study_write_json", path);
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
