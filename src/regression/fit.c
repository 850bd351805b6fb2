/* The public calls for a fit. */
#include "regression/regression.h"

#include "base/error.h"

static lineal_status check_request(const lineal_table *table, const lineal_settings *settings,
                                   const lineal_fit_request *request, lineal_error *error) {
    TRY(table_check_trainable(table, error));
    if (table->classes || table->more_targets)
        return FAIL(
            error, LINEAL_BAD_DATA,
            "a fit needs one target of numbers, and '%s' holds classes; see --target and --task",
            table->names[table->features]);
    if (is_class_loss(settings->loss) || settings->loss >= LOSS_OWN)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--loss: a fit takes 'squared', 'absolute', 'relative' or 'huber'");
    if (settings->loss == LOSS_RELATIVE && table->has_error_bars)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--loss relative: the error bars of --sigma already say how the noise grows");
    if (request->formula ? request->from != NULL : !request->from && !table->groups)
        return FAIL(error, LINEAL_BAD_SETTING, "give either --formula or --from");
    return LINEAL_OK;
}

/* As the user wrote it, or else as an export does with the parameters' names. */
static lineal_status write_formula(Findings *findings, const char *text, lineal_error *error) {
    const lineal_table *columns = findings->model->columns;
    if (text) {
        text += length_of_target(text, strlen(text), columns->names[columns->features]);
        findings->formula = strdup(text + strspn(text, " "));
        return findings->formula ? LINEAL_OK : OUT_OF_MEMORY(error);
    }
    lineal_model view;
    const bool opened = model_open_view(&view, findings->model);
    view.equation = view.estimates.formula;
    const lineal_status status = opened
                                     ? lineal_model_export(&view, "line", &findings->formula, error)
                                     : OUT_OF_MEMORY(error);
    if (!status)
        findings->formula[strcspn(findings->formula, "\n")] = 0;
    lineal_table_destroy(view.columns);
    return status;
}

static lineal_status find(const lineal_table *table, const lineal_settings *settings,
                          const lineal_fit_request *request, Findings *findings,
                          lineal_error *error) {
    Formula formula;
    Regression regression = {table, settings, &formula};
    lineal_status status =
        request->formula ? formula_parse(&formula, request->formula, table, &settings->own, error)
        : request->from  ? formula_of_model(&formula, request->from, false, table, error)
                         : formula_search(&formula, table, settings, error);
    if (!status)
        status = formula_apply_request(&formula, request, table, settings, error);
    if (!status)
        status = regression_solve(&regression, MAX(table->group_count, 1), error);
    if (!status)
        status = regression_conclude(&regression, findings, error);
    if (!status)
        status = write_formula(findings, request->formula, error);
    findings->fit.formula = findings->formula;
    region_release(&regression.region);
    equation_clear(&formula.equation);
    return status;
}

lineal_status lineal_fit_create(const lineal_table *table, const lineal_settings *given,
                                const lineal_fit_request *request, lineal_fit **fit,
                                lineal_error *error) {
    REQUIRE(fit, error);
    *fit = NULL;
    REQUIRE(request, error);
    const lineal_settings settings = settings_or_defaults(given);
    TRY(check_request(table, &settings, request, error));
    Findings *findings = calloc(1, sizeof *findings);
    if (!findings)
        return OUT_OF_MEMORY(error);
    *fit = &findings->fit;
    const lineal_status status = find(table, &settings, request, findings, error);
    return KEEP_OR_DESTROY(status, fit, lineal_fit_destroy);
}

void lineal_fit_destroy(lineal_fit *fit) {
    Findings *findings = (Findings *)fit;
    if (!findings)
        return;
    lineal_model_destroy(findings->model);
    free(findings->parameters);
    free(findings->formula);
    free(findings->notes);
    free(findings);
}
