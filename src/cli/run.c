/* lineal run: evolve a model, keep it, and report its scores and where the time went. */
#include "report/run.h"
#include "cli/evolving.h"
#include "cli/model.h"
#include "cli/output.h"
#include "cli/warnings.h"

#include <inttypes.h>

/* `pick` counts from 1, and 0 leaves the choice to the run. */
static lineal_status make_model(RunResult *result, size_t pick, lineal_error *error) {
    lineal_model *chosen;
    TRY(lineal_run_model(result->run, LINEAL_CHOSEN, &chosen, error));
    const lineal_front *front = lineal_model_front(chosen);
    result->candidate = pick ? MIN(pick, front->count) - 1 : front->chosen;
    const lineal_status status =
        lineal_model_pick(chosen, result->candidate, &result->model, error);
    lineal_model_destroy(chosen);
    TRY(status);
    front = lineal_model_front(result->model);
    if (pick > front->count)
        warn("--pick: the front has fewer candidates; taking its last");
    if (result->candidate == front->chosen)
        warn_of_lines(front->notes, "Warning: ");
    warn_if_irregular(front, result->candidate);
    return LINEAL_OK;
}

static lineal_status report(const Evolving *evolving, RunResult *result, lineal_error *error) {
    const Invocation *invocation = evolving->invocation;
    const int64_t generation = MAX(lineal_run_progress(result->run)->generation, 0);
    if (invocation->flags[FLAG_REPORT])
        TRY(run_result_illustrate(result, error));
    for (Document document = {0}; next_document(invocation, "Lineal run", generation, &document);)
        if (document.html)
            html_of_run(document.stream, result);
        else
            print_run(result, invocation->flags[FLAG_VERBOSE]);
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
    lineal_status status = make_model(&result, pick, error);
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

static lineal_status command(Invocation *invocation, lineal_error *error) {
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
                "  lineal run --resume run.ckpt --time-limit 600 --report run.html\n"
                "  lineal run --random 4096x10 --preset thesis --backend scalar --cache 6",
    .most_arguments = 1,
    .groups = ALL_GROUPS,
    .flags = WORKLOAD_FLAGS | TAKES(FLAG_HISTORY) | TAKES(FLAG_REPEATS) | TAKES(FLAG_MODEL) |
             TAKES(FLAG_PICK) | TAKES(FLAG_CHECKPOINT) | TAKES(FLAG_REPORT) | TAKES(FLAG_VERBOSE),
    .common = (const char *const[]){"target", "ignore", "holdout", "test", "time-limit", "max-size",
                                    "guess", "model", "pick", "checkpoint", "resume", "report",
                                    "json", NULL},
    .run = command};
