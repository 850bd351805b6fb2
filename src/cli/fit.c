/* lineal fit: the parameters of a given formula, with their errors. */
#include "cli/fit.h"

#include "base/clock.h"
#include "cli/model.h"
#include "cli/output.h"
#include "cli/warnings.h"
#include "report/fit.h"

static lineal_status report(const Invocation *invocation, FitResult *result, lineal_error *error) {
    const char *path = invocation->flags[FLAG_MODEL];
    warn_of_notes(invocation, result->fit->notes);
    if (path && lineal_model_save(result->fit->model, path, error))
        output_failed(error);
    TRY(fit_result_complete(result, invocation->settings->units, error));
    for (Document document = {0}; next_document(invocation, "Lineal fit", -1, &document);)
        if (!write_fit(&document, result)) {
            output_abandon(FLAG_REPORT);
            return OUT_OF_MEMORY(error);
        }
    return invocation->flags[FLAG_JSON] ? print_json(invocation, -1, json_of_fit(result), error)
                                        : LINEAL_OK;
}

lineal_status fit_and_report(const Invocation *invocation, const lineal_fit_request *request,
                             lineal_error *error) {
    const Workload *workload = &invocation->workload;
    const uint64_t start = monotonic_now();
    lineal_fit *fit;
    TRY(lineal_fit_create(workload->train, invocation->settings, request, &fit, error));
    FitResult result = {fit, workload->train, workload->test, seconds_since(start),
                        invocation->flags[FLAG_VERBOSE]};
    const lineal_status status = report(invocation, &result, error);
    lineal_fit_destroy(fit);
    return status;
}

/* A list may be given in several parts. */
static lineal_status join(const Invocation *invocation, Flag flag, char list[SETTING_TEXT_SIZE],
                          lineal_error *error) {
    size_t length = 0;
    for (const GivenFlag *own = invocation->given;
         own < invocation->given + invocation->given_count && length < SETTING_TEXT_SIZE; own++)
        if (!strcmp(own->name, flag_name(flag)))
            length +=
                (size_t)snprintf(list + length, SETTING_TEXT_SIZE - length, "%s,", own->value);
    return length < SETTING_TEXT_SIZE
               ? LINEAL_OK
               : FAIL(error, LINEAL_BAD_SETTING, "--%s: it is longer than %d bytes",
                      flag_name(flag), SETTING_TEXT_SIZE - 2);
}

/* The formula says which columns matter, so none is left out for only counting the rows. */
static lineal_status load_and_fit(Invocation *invocation, const lineal_model *from,
                                  lineal_error *error) {
    lineal_settings *settings = invocation->settings;
    settings_suggest(settings, "task", "regress");
    settings_suggest(settings, "keep", "all");
    if (from && from->columns->named)
        settings_suggest(settings, "target", lineal_table_target_name(from->columns));
    TRY(workload_load(invocation, invocation->arguments[0], BUILT_IN_SHAPE, error));
    static const Flag flags[] = {FLAG_START, FLAG_FIX, FLAG_BOUND, FLAG_SHARED};
    char lists[COUNT_OF(flags)][SETTING_TEXT_SIZE] = {""};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        TRY(join(invocation, flags[i], lists[i], error));
    const lineal_fit_request request = {
        invocation->flags[FLAG_FORMULA], from, lists[0], lists[1], lists[2], lists[3]};
    return fit_and_report(invocation, &request, error);
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    const char *const *flags = invocation->flags;
    if (!flags[FLAG_FORMULA] == !flags[FLAG_FROM])
        return FAIL(error, LINEAL_BAD_SETTING,
                    "give either --formula, such as 'A*exp(-k*t)', or a model in --from");
    if (flags[FLAG_PICK] && !flags[FLAG_FROM])
        return FAIL(error, LINEAL_BAD_SETTING, "--pick: it takes a member of the front of --from");
    lineal_model *from = NULL;
    lineal_status status =
        flags[FLAG_FROM] ? model_load(invocation, flags[FLAG_FROM], &from, error) : LINEAL_OK;
    if (!status)
        status = load_and_fit(invocation, from, error);
    lineal_model_destroy(from);
    return status;
}

const Command fit_command = {
    .name = "fit",
    .arguments = "DATA",
    .summary = "Fit the parameters of your own formula, with their errors",
    .examples =
        "  lineal fit decay.csv --formula 'A*exp(-k*t) + c' --sigma error --report fit.html\n"
        "  lineal fit rates.csv --formula 'V*S/(K + S)' --by sample --shared K\n"
        "  lineal fit data.csv --from model.json",
    .least_arguments = 1,
    .most_arguments = 1,
    .groups = ALL_GROUPS,
    .settings = (const char *const[]){"target", "task", "ignore", "keep", "categorical", "weights",
                                      "sigma", "by", "delimiter", "header", "decimal", "dates",
                                      "loss", "seed", "threads", NULL},
    .flags = TAKES(FLAG_FORMULA) | TAKES(FLAG_FROM) | TAKES(FLAG_START) | TAKES(FLAG_FIX) |
             TAKES(FLAG_BOUND) | TAKES(FLAG_SHARED) | TAKES(FLAG_TEST) | TAKES(FLAG_HOLDOUT) |
             TAKES(FLAG_PICK) | TAKES(FLAG_MODEL) | TAKES(FLAG_REPORT) | TAKES(FLAG_VERBOSE),
    .common = (const char *const[]){"formula", "from", "target", "start", "fix", "bound", "sigma",
                                    "by", "shared", "model", "report", "json", NULL},
    .run = command};
