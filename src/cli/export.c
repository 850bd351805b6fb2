/* lineal export: a model as source code, a formula or a graph. */
#include "cli/model.h"
#include "cli/output.h"
#include "cli/warnings.h"

static lineal_status command(Invocation *invocation, lineal_error *error) {
    const char *form = invocation->flags[FLAG_TO] ? invocation->flags[FLAG_TO] : "text";
    lineal_model *model;
    char *text = NULL, *warning = NULL;
    lineal_status status = model_load(invocation, invocation->arguments[0], &model, error);
    if (!status)
        status = lineal_model_export(model, form, &text, error);
    if (!status)
        status = lineal_model_export_warning(model, form, &warning, error);
    if (!status)
        warn_of_lines(warning, "");
    if (!status && invocation->flags[FLAG_JSON])
        status =
            print_json(invocation, -1, json_pack("{ss ss}", "form", form, "text", text), error);
    else if (!status)
        fputs(text, stdout);
    free(text);
    free(warning);
    lineal_model_destroy(model);
    return status;
}

const Command export_command = {.name = "export",
                                .arguments = "MODEL",
                                .summary = "Write a model as source code, a formula or a graph",
                                .examples =
                                    "  lineal export model.json --to python > model.py\n"
                                    "  lineal export model.json --to dot | dot -Tsvg > model.svg",
                                .least_arguments = 1,
                                .most_arguments = 1,
                                .flags = TAKES(FLAG_TO) | TAKES(FLAG_PICK),
                                .run = command};
