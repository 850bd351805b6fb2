/* lineal profile: how much sooner a run would end if one of its phases were faster. */
#include "report/profile.h"
#include "base/error.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/workload.h"
#include "report/terminal.h"

enum { DEFAULT_SECONDS = 10 };

typedef struct {
    const Invocation *invocation;
    Workload workload;
    int64_t threads[MOST_THREAD_COUNTS];
    size_t count, done;
    Finding *findings;
    StudyProgress progress;
} Profiling;

/* With --verify, the profile and each phase's check get the same time. */
static lineal_status study_one(Profiling *profiling, Finding *finding, lineal_error *error) {
    const Invocation *invocation = profiling->invocation;
    const char *events = invocation->flags[FLAG_EVENTS];
    lineal_settings settings = *invocation->settings;
    settings.threads = profiling->threads[profiling->done];
    finding->verified = invocation->flags[FLAG_VERIFY];
    double parts = (double)profiling->count * (finding->verified ? 1 + PHASE_COUNT : 1);
    const StudyRequest request = {profiling->workload.train,
                                  &settings,
                                  profiling->progress.seconds / parts,
                                  events ? events : "",
                                  &study_cancelled,
                                  study_progress_add,
                                  &profiling->progress,
                                  profiling->workload.start};
    lineal_status status = profile_measure(&finding->profile, &request, error);
    finding->verified = finding->verified && !study_cancelled;
    for (int phase = 0; !status && finding->verified && phase < PHASE_COUNT; phase++)
        status =
            verify_phase(&finding->verifications[phase], phase, &finding->profile, &request, error);
    return status;
}

static lineal_status study_all(Profiling *profiling, lineal_error *error) {
    const Invocation *invocation = profiling->invocation;
    profiling->findings = calloc(MOST_THREAD_COUNTS, sizeof *profiling->findings);
    if (!profiling->findings)
        return OUT_OF_MEMORY(error);
    double seconds = invocation->settings->time_limit;
    if (seconds == 0)
        seconds = invocation->flags[FLAG_VERIFY] ? 2 * DEFAULT_SECONDS : DEFAULT_SECONDS;
    profiling->progress = study_progress_open(invocation, seconds, "profiling");
    lineal_status status = LINEAL_OK;
    do
        status = study_one(profiling, &profiling->findings[profiling->done], error);
    while (++profiling->done < profiling->count && !status && !study_cancelled);
    study_progress_close(&profiling->progress);
    return status;
}

static void write_page(FILE *page, const void *context, const Provenance *provenance) {
    const Profiling *profiling = context;
    html_of_findings(page, profiling->findings, profiling->done, provenance);
}

static lineal_status report(const Profiling *profiling, FILE *page, FILE *coz,
                            lineal_error *error) {
    const Invocation *invocation = profiling->invocation;
    const Workload *workload = &profiling->workload;
    if (coz)
        causal_study_write_coz(profiling->findings[profiling->done - 1].profile.study, coz);
    lineal_status status =
        write_report(page, invocation, -1, workload, write_page, profiling, error);
    if (!status && invocation->flags[FLAG_JSON]) {
        json_t *body = json_of_findings(profiling->findings, profiling->done);
        json_object_set_new(body, "data", json_of_table(workload->train));
        status = print_json(invocation, -1, body, error);
    } else if (!status) {
        print_table(stdout, workload->name, workload->train);
        print_findings(stdout, profiling->findings, profiling->done);
    }
    return !status && study_cancelled
               ? FAIL(error, LINEAL_INTERRUPTED, "interrupted; the profile is partial")
               : status;
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    Profiling profiling = {.invocation = invocation};
    Output page = {0}, coz = {0};
    lineal_status status = flag_threads(invocation, profiling.threads, &profiling.count, error);
    if (!status)
        status = workload_load_for_study(&profiling.workload, invocation, error);
    if (!status)
        status = output_open(&page, invocation, FLAG_REPORT, error);
    if (!status)
        status = output_open(&coz, invocation, FLAG_COZ, error);
    if (!status)
        status = study_all(&profiling, error);
    if (!status)
        status = report(&profiling, page.stream, coz.stream, error);
    for (size_t i = 0; i < profiling.done; i++)
        profile_clear(&profiling.findings[i].profile);
    free(profiling.findings);
    workload_clear(&profiling.workload);
    return output_close(&page, output_close(&coz, status, error), error);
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
