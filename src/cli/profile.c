/* lineal profile: how much sooner a run would end if one of its phases were faster. */
#include "report/profile.h"
#include "base/error.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/workload.h"
#include "settings/settings.h"

enum { DEFAULT_SECONDS = 10 };

typedef struct {
    const Invocation *invocation;
    Workload workload;
    size_t count;
    lineal_study *studies[MOST_THREAD_COUNTS];
    const lineal_profile *profiles[MOST_THREAD_COUNTS];
} Profiling;

/* With --verify, the profile and each phase's check get the same time. */
static lineal_status study_all(Profiling *profiling, const int64_t *threads, size_t count,
                               lineal_error *error) {
    const Invocation *invocation = profiling->invocation;
    const bool verify = invocation->flags[FLAG_VERIFY];
    lineal_settings settings = *invocation->settings;
    StudyProgress progress = study_progress_open(
        invocation, settings.time_limit > 0 ? settings.time_limit : (1 + verify) * DEFAULT_SECONDS,
        "profiling");
    const double seconds = progress.seconds / (double)count / (verify ? 1 + PHASE_COUNT : 1);
    lineal_status status = LINEAL_OK;
    for (size_t i = 0; !status && i < count; i = ++profiling->count) {
        settings.threads = threads[i];
        status = lineal_study_create(profiling->workload.train, &settings,
                                     profiling->workload.start, &profiling->studies[i], error);
        lineal_study_watch(profiling->studies[i], study_progress_add, &progress);
        if (!status)
            status =
                lineal_study_profile(profiling->studies[i], seconds, invocation->flags[FLAG_EVENTS],
                                     &profiling->profiles[i], error);
        if (!status && verify)
            status = lineal_study_verify(profiling->studies[i], PHASE_COUNT * seconds, error);
    }
    study_progress_close(&progress);
    return status == LINEAL_INTERRUPTED ? LINEAL_OK : status;
}

static void write_page(FILE *page, const void *context, const Provenance *provenance) {
    const Profiling *profiling = context;
    html_of_profiles(page, profiling->profiles, profiling->count, provenance);
}

static lineal_status report(const Profiling *profiling, lineal_error *error) {
    const Invocation *invocation = profiling->invocation;
    const Workload *workload = &profiling->workload;
    FILE *coz = output_open(invocation, FLAG_COZ);
    if (coz)
        causal_study_write_coz(profiling->profiles[profiling->count - 1]->samples, coz);
    output_close(FLAG_COZ);
    lineal_status status = write_report(invocation, -1, workload, write_page, profiling, error);
    if (!status && invocation->flags[FLAG_JSON]) {
        json_t *body = json_of_profiles(profiling->profiles, profiling->count);
        json_object_set_new(body, "data", json_of_table(workload->train));
        status = print_json(invocation, -1, body, error);
    } else if (!status) {
        print_table(stdout, workload->name, workload->train);
        print_profiles(stdout, profiling->profiles, profiling->count);
    }
    return !status && study_cancelled
               ? FAIL(error, LINEAL_INTERRUPTED, "interrupted; the profile is partial")
               : status;
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    Profiling profiling = {.invocation = invocation};
    int64_t threads[MOST_THREAD_COUNTS];
    size_t count;
    lineal_status status = flag_threads(invocation, threads, &count, error);
    if (!status)
        status = workload_load_for_study(&profiling.workload, invocation, error);
    if (!status)
        status = study_all(&profiling, threads, count, error);
    if (!status)
        status = report(&profiling, error);
    for (size_t i = 0; i < profiling.count; i++)
        lineal_study_destroy(profiling.studies[i]);
    workload_clear(&profiling.workload);
    return status;
}

const Command profile_command = {
    .name = "profile",
    .arguments = "[DATA]",
    .summary = "Find by experiment which phase limits a run's wall time",
    .examples = "  lineal profile data.csv --report profile.html\n"
                "  lineal profile --random 256x5 --threads 1,2,4 --time-limit 30\n"
                "  lineal profile --verify",
    .most_arguments = 1,
    .groups = ALL_GROUPS,
    .flags = WORKLOAD_FLAGS | TAKES(FLAG_THREAD_LIST) | TAKES(FLAG_EVENTS) | TAKES(FLAG_VERIFY) |
             TAKES(FLAG_REPORT) | TAKES(FLAG_COZ),
    .run = command};
