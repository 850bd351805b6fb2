/* lineal run: evolve a model, keep it, and report its scores and where the time went. */
#include "report/run.h"
#include "cli/evolving.h"
#include "cli/fit.h"
#include "cli/model.h"
#include "cli/output.h"
#include "cli/warnings.h"

#include <inttypes.h>

/* `pick` counts from 1, and 0 leaves the choice to the run. */
static lineal_status make_model(const Invocation *invocation, RunResult *result, size_t pick,
                                lineal_error *error) {
    TRY(lineal_run_model(result->run, LINEAL_CHOSEN, &result->model, error));
    const lineal_front *front = lineal_model_front(result->model);
    result->candidate = pick ? MIN(pick, front->count) - 1 : front->chosen;
    if (result->candidate != front->chosen) {
        lineal_model_destroy(result->model);
        TRY(lineal_run_model(result->run, result->candidate, &result->model, error));
    }
    front = lineal_model_front(result->model);
    if (pick > front->count)
        warn("--pick: the front has fewer candidates; taking its last");
    if (result->candidate == front->chosen)
        warn_of_notes(invocation, front->notes);
    warn_if_irregular(front, result->candidate);
    return LINEAL_OK;
}

static lineal_status report(const Evolving *evolving, RunResult *result, lineal_error *error) {
    const Invocation *invocation = evolving->invocation;
    const int64_t generation = MAX(lineal_run_progress(result->run)->generation, 0);
    for (Document document = {0}; next_document(invocation, "Lineal run", generation, &document);)
        if (!document.html) {
            print_run(result, invocation->flags[FLAG_VERBOSE]);
        } else if (!html_of_run(document.stream, result)) {
            output_abandon(FLAG_REPORT);
            return OUT_OF_MEMORY(error);
        }
    return invocation->flags[FLAG_JSON]
               ? print_json(invocation, generation, json_of_run(result), error)
               : LINEAL_OK;
}

static lineal_status conclude(const Evolving *evolving, size_t pick, lineal_error *error) {
    const Workload *workload = &evolving->invocation->workload;
    const char *model_path = evolving->invocation->flags[FLAG_MODEL];
    RunResult result = {workload->train, workload->test, evolving->run, evolving->timings};
    if (evolving_save(evolving, error))
        output_failed(error);
    lineal_status status = make_model(evolving->invocation, &result, pick, error);
    if (!status && model_path && lineal_model_save(result.model, model_path, error))
        output_failed(error);
    if (!status)
        status = run_result_complete(&result, error);
    if (!status)
        status = report(evolving, &result, error);
    run_result_clear(&result);
    return status;
}

static lineal_status evolve_and_report(Evolving *evolving, size_t pick, lineal_error *error) {
    lineal_status status = evolving_finish(evolving, error);
    const bool interrupted = status == LINEAL_INTERRUPTED;
    if (!status || interrupted)
        status = conclude(evolving, pick, error);
    if (status || !interrupted)
        return status;
    int64_t generation = lineal_run_progress(evolving->run)->generation;
    return generation < 0 ? FAIL(error, LINEAL_INTERRUPTED, "interrupted in generation 0")
                          : FAIL(error, LINEAL_INTERRUPTED, "interrupted after generation %" PRId64,
                                 generation);
}

/* Several runs propose the formula, so there is no one run to save or to pick from. */
static lineal_status run_by_groups(Invocation *invocation, lineal_error *error) {
    const Flag refused[] = {FLAG_RESUME,  FLAG_CHECKPOINT, FLAG_HISTORY,
                            FLAG_REPEATS, FLAG_PICK,       FLAG_RANDOM};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        if (invocation->flags[refused[i]])
            return FAIL(error, LINEAL_BAD_SETTING, "--by: it does not go with --%s",
                        flag_name(refused[i]));
    if (!invocation->arguments[0] || invocation->settings->ranks.count > 1)
        return FAIL(error, LINEAL_BAD_SETTING, "--by: it needs a DATA file, and one process");
    settings_suggest(invocation->settings, "task", "regress");
    TRY(workload_load(invocation, invocation->arguments[0], BUILT_IN_SHAPE, error));
    return fit_and_report(invocation, &(lineal_fit_request){0}, error);
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    if (*invocation->settings->by)
        return run_by_groups(invocation, error);
    Evolving evolving = {invocation};
    size_t pick = 0;
    TRY(flag_count(invocation, FLAG_PICK, &pick, error));
    TRY(workload_load(invocation, invocation->arguments[0], BUILT_IN_SHAPE, error));
    lineal_status status = evolving_begin(&evolving, error);
    if (!status)
        status = evolve_and_report(&evolving, pick, error);
    free(evolving.timings.seconds);
    lineal_run_destroy(evolving.run);
    return status;
}

const Command run_command = {
    .name = "run",
    .arguments = "[DATA]",
    .summary = "Evolve a model that predicts a column of a table",
    .examples = "  lineal run data.csv --target price --holdout 0.25 --model model.json\n"
                "  lineal run data.csv --time-limit 3600 --checkpoint run.ckpt\n"
                "  lineal run --resume run.ckpt --time-limit 600 --report run.html",
    .most_arguments = 1,
    .groups = ALL_GROUPS,
    .flags = WORKLOAD_FLAGS | TAKES(FLAG_HISTORY) | TAKES(FLAG_REPEATS) | TAKES(FLAG_MODEL) |
             TAKES(FLAG_PICK) | TAKES(FLAG_CHECKPOINT) | TAKES(FLAG_REPORT) | TAKES(FLAG_VERBOSE),
    .common = (const char *const[]){"target", "ignore", "holdout", "test", "time-limit", "max-size",
                                    "guess", "by", "units", "model", "pick", "checkpoint", "resume",
                                    "report", "json", NULL},
    .run = command};
