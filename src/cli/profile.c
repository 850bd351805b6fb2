/* lineal profile: how much sooner a run would end if one of its phases were faster. */
#include "cli/forecast.h"
#include "cli/output.h"
#include "cli/progress.h"

enum { DEFAULT_SECONDS = 10 };

typedef struct {
    const Invocation *invocation;
    size_t count;
    lineal_study *studies[MOST_THREAD_COUNTS];
    Finding findings[MOST_THREAD_COUNTS];
    Forecast forecast;
    double forecast_seconds; /* its part of a --time-limit */
} Profiling;

/* Advice gets the time that the curves leave. --verify has as much as both together. */
static lineal_status study_one(lineal_study *study, const Invocation *invocation, double seconds,
                               const lineal_profile **profile, lineal_error *error) {
    TRY(lineal_study_profile(study, seconds, invocation->flags[FLAG_EVENTS], profile, error));
    TRY(lineal_study_advise(study, MAX(seconds - (*profile)->seconds, 1e-9), error));
    return invocation->flags[FLAG_VERIFY] ? lineal_study_verify(study, seconds, error) : LINEAL_OK;
}

static lineal_status study_all(Profiling *profiling, const int64_t *threads, size_t count,
                               lineal_error *error) {
    const Invocation *invocation = profiling->invocation;
    const int halves = invocation->flags[FLAG_VERIFY] ? 2 : 1;
    lineal_settings settings = *invocation->settings;
    StudyProgress progress = study_progress_open(invocation, halves * DEFAULT_SECONDS, "profiling");
    progress.seconds -= profiling->forecast_seconds;
    lineal_status status = LINEAL_OK;
    for (size_t i = 0; !status && i < count; i = ++profiling->count) {
        settings.threads = threads[i];
        profiling->findings[i].time_limit = progress.seconds + profiling->forecast_seconds;
        status = lineal_study_create(invocation->workload.train, &settings,
                                     invocation->workload.start, &profiling->studies[i], error);
        lineal_study_watch(profiling->studies[i], study_progress_add, &progress);
        if (!status)
            status = study_one(profiling->studies[i], invocation,
                               progress.seconds / (double)count / halves,
                               &profiling->findings[i].profile, error);
    }
    study_progress_close(&progress);
    return status == LINEAL_INTERRUPTED ? LINEAL_OK : status;
}

static lineal_status report(const Profiling *profiling, lineal_error *error) {
    const Invocation *invocation = profiling->invocation;
    const lineal_profile *last = profiling->findings[profiling->count - 1].profile;
    assert(last); /* an interrupted study has one too */
    FILE *coz = output_open(invocation, FLAG_COZ);
    if (coz)
        causal_study_write_coz(last->samples, coz);
    output_close(FLAG_COZ);
    for (Document document = {0};
         next_document(invocation, "Lineal causal profile", -1, &document);) {
        write_profiles(&document, profiling->findings, profiling->count);
        write_forecasts(&document, profiling->forecast.found);
    }
    json_t *body = json_of_profiles(profiling->findings, profiling->count);
    json_object_set_new(body, "data", json_of_table(invocation->workload.train));
    return print_json(invocation, -1, json_with_forecasts(body, profiling->forecast.found), error);
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    Profiling profiling = {.invocation = invocation};
    int64_t threads[MOST_THREAD_COUNTS];
    size_t count;
    TRY(flag_threads(invocation, threads, &count, error));
    TRY(workload_load_for_study(invocation, error));
    lineal_settings settings = *invocation->settings;
    profiling.forecast_seconds = invocation->flags[FLAG_FORECAST] ? settings.time_limit / 2 : 0;
    settings.time_limit = 0; /* which would lift the limit of generations */
    lineal_status status = forecast_workload(invocation, &settings, profiling.forecast_seconds,
                                             &profiling.forecast, error);
    if (!status)
        status = study_all(&profiling, threads, count, error);
    if (!status)
        status = report(&profiling, error);
    for (size_t i = 0; i < profiling.count; i++)
        lineal_study_destroy(profiling.studies[i]);
    lineal_study_destroy(profiling.forecast.study);
    return status;
}

const Command profile_command = {
    .name = "profile",
    .arguments = "[DATA]",
    .summary = "Find by experiment what limits a run's time, and what helps",
    .examples = "  lineal profile data.csv --report profile.html\n"
                "  lineal profile --random 256x5 --threads 1,2,4 --time-limit 30\n"
                "  lineal profile data.csv --forecast 16,64\n"
                "  lineal profile --verify",
    .most_arguments = 1,
    .groups = ALL_GROUPS,
    .flags = WORKLOAD_FLAGS | FORECAST_FLAGS | TAKES(FLAG_THREAD_LIST) | TAKES(FLAG_EVENTS) |
             TAKES(FLAG_VERIFY) | TAKES(FLAG_REPORT) | TAKES(FLAG_COZ),
    .common = (const char *const[]){"target", "ignore", "random", "resume", "time-limit", "threads",
                                    "forecast", "verify", "report", "coz", "json", NULL},
    .partial = "the profile is partial",
    .run = command};
