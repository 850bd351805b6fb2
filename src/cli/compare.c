/* lineal compare: whether a change of code, settings or machine helped, and in which phase. */
#include "report/compare.h"
#include "base/error.h"
#include "cli/output.h"

static lineal_status command(Invocation *invocation, lineal_error *error) {
    json_t *runs[2] = {0};
    Timings timings[2] = {0};
    lineal_status status = LINEAL_OK;
    for (int i = 0; !status && i < 2; i++) {
        status = json_read(invocation->arguments[i], &runs[i], error);
        if (!status && (status = timings_from_json(&timings[i], runs[i], error)))
            error_prefix(error, "%s: ", invocation->arguments[i]);
    }
    json_t *comparison = status ? NULL : json_of_comparison(runs, timings);
    if (!status && !comparison)
        status = OUT_OF_MEMORY(error);
    if (!status && invocation->flags[FLAG_JSON])
        status = print_json(invocation, -1, json_incref(comparison), error);
    else if (!status)
        print_comparison(stdout, comparison);
    json_decref(comparison);
    for (int i = 0; i < 2; i++) {
        json_decref(runs[i]);
        free(timings[i].seconds);
    }
    return status;
}

const Command compare_command = {
    .name = "compare",
    .arguments = "BEFORE.json AFTER.json",
    .summary = "Tell whether one run is faster than another, and where",
    .examples = "  lineal compare before.json after.json\n"
                "with each file from: lineal run data.csv --repeats 20 --json > FILE",
    .least_arguments = 2,
    .most_arguments = 2,
    .run = command};
