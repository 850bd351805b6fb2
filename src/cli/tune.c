/* lineal tune: find the fastest speed settings for a workload. */
#include "cli/config.h"
#include "cli/forecast.h"
#include "cli/output.h"
#include "cli/progress.h"
#include <math.h>

static const double profile_share = 0.25;

typedef struct {
    lineal_study *before, *after; /* under the given settings, and the tuned ones */
    TuningResult found;
    Forecast forecast; /* under the tuned ones */
} Result;

/* The time limit is the budget, and so does not lift the generation limit here. */
static lineal_status search(Result *result, const Invocation *invocation, lineal_error *error) {
    lineal_settings settings = *invocation->settings;
    const bool limited = settings.time_limit > 0;
    StudyProgress progress = study_progress_open(invocation, INFINITY, "tuning");
    settings.time_limit = 0;
    result->found.share = 1 - profile_share;
    const Workload *workload = &invocation->workload;
    lineal_status status =
        lineal_study_create(workload->train, &settings, workload->start, &result->before, error);
    lineal_study_watch(result->before, study_progress_add, &progress);
    if (!status && !limited)
        status = lineal_study_tuning_seconds(result->before, &progress.seconds, error);
    result->found.time_limit = progress.seconds;
    if (!status || status == LINEAL_INTERRUPTED) /* even a partial report needs its trials */
        status = lineal_study_tune(
            result->before, MAX(progress.seconds * result->found.share - progress.spent, 1e-9),
            &result->found.tuning, error);
    if (result->found.tuning)
        status = lineal_study_create(workload->train, result->found.tuning->settings,
                                     workload->start, &result->after, error);
    lineal_study_watch(result->after, study_progress_add, &progress);
    const double least = progress.seconds * profile_share;
    const double seconds = MAX(progress.seconds - progress.spent, least);
    if (!status)
        status =
            lineal_study_profile(result->after, seconds, NULL, &result->found.after.profile, error);
    study_progress_close(&progress);
    return status == LINEAL_INTERRUPTED ? LINEAL_OK : status;
}

/* An interrupted search leaves an older config as it was. */
static lineal_status report(const Result *result, const Invocation *invocation,
                            lineal_error *error) {
    if (!study_cancelled)
        TRY(config_save(invocation, result->found.tuning->settings, error));
    for (Document document = {0}; next_document(invocation, "Lineal tuning", -1, &document);) {
        write_tuning(&document, &result->found);
        write_forecasts(&document, result->forecast.found);
        write_worth(&document, &result->found);
    }
    return print_json(invocation, -1,
                      json_with_forecasts(json_of_tuning(&result->found), result->forecast.found),
                      error);
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    Result result = {0};
    TRY(forecast_check_flags(invocation, error));
    TRY(workload_load_for_study(invocation, error));
    lineal_status status = search(&result, invocation, error);
    if (!status)
        status = forecast_workload(invocation, result.found.tuning->settings,
                                   result.found.time_limit, &result.forecast, error);
    result.found.forecasts = result.forecast.found;
    if (!status)
        status = report(&result, invocation, error);
    lineal_study_destroy(result.before);
    lineal_study_destroy(result.after);
    lineal_study_destroy(result.forecast.study);
    return status;
}

const Command tune_command = {
    .name = "tune",
    .arguments = "[DATA]",
    .summary = "Find the fastest thread and cache settings for a workload",
    .examples = "  lineal tune data.csv --save fast.json --report tuning.html\n"
                "  lineal run data.csv --config fast.json\n"
                "  lineal tune data.csv --threads 4 --time-limit 60",
    .most_arguments = 1,
    .groups = ALL_GROUPS,
    .flags = WORKLOAD_FLAGS | FORECAST_FLAGS | TAKES(FLAG_REPORT) | TAKES(FLAG_SAVE),
    .common = (const char *const[]){"target", "ignore", "random", "resume", "time-limit", "threads",
                                    "forecast", "save", "report", "json", NULL},
    .partial = "the search is partial, and no config was saved",
    .run = command};
