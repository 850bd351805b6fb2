/* lineal run: evolve a population, and report the best program and where the time went. */
#include "report/run.h"
#include "base/common.h"
#include "base/error.h"
#include "base/number.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/workload.h"
#include "report/terminal.h"
#include <inttypes.h>
#include <math.h>
#include <signal.h>

static lineal_run *_Atomic running;

static void interrupt(int signal_number) {
    (void)signal_number;
    lineal_run_interrupt(running);
}

static double limit_of(const lineal_run *run, const char *name) {
    double limit;
    bool set = number_parse_real(phrase_setting(lineal_run_settings(run), name).text, &limit);
    return set && limit > 0 ? limit : INFINITY;
}

typedef struct {
    const Invocation *invocation;
    RunResult result;
    size_t repeats;
    FILE *history; /* of the first repeat */
    ProgressBar bar;
    double earlier_seconds;
} Session;

/* Evolves through generation `last`, which may be infinite. */
static lineal_status evolve_to(Session *session, double last) {
    lineal_run *run = session->result.run;
    const lineal_progress *progress = lineal_run_progress(run);
    const double generations = limit_of(run, "generations"), seconds = limit_of(run, "time-limit");
    lineal_status status = LINEAL_OK;
    while (!status && !progress->finished && (double)progress->generation < last) {
        int64_t before = progress->generation;
        status = lineal_run_advance(
            run, session->history ? 1 : (uint64_t)MIN(last - (double)before, 1e18), 0.1);
        if (session->history && progress->generation > before)
            fprintf(session->history, "%" PRId64 ",%.6f,%.17g,%zu\n", progress->generation,
                    progress->seconds, progress->best_loss, progress->best_length);
        double done = MAX((double)progress->generation / generations, progress->seconds / seconds);
        progress_show(&session->bar,
                      ((double)session->result.timings.repeats + done) / (double)session->repeats,
                      session->earlier_seconds + progress->seconds,
                      "generation %" PRId64 ", best loss %.6g", progress->generation,
                      progress->best_loss);
    }
    return status;
}

/* An interrupted repeat is timed only if it is the first. */
static lineal_status evolve_once(Session *session) {
    Timings *timings = &session->result.timings;
    lineal_run *run = running = session->result.run;
    double generations = limit_of(run, "generations");
    timings->slices =
        session->repeats > 1 && isfinite(generations) ? (size_t)MIN(generations, MOST_SLICES) : 1;
    on_interrupt(interrupt);
    lineal_status status = LINEAL_OK;
    for (size_t slice = 0; !status && slice < timings->slices; slice++) {
        status =
            evolve_to(session, ceil(generations * (double)(slice + 1) / (double)timings->slices));
        timings_record(timings, slice, run);
    }
    on_interrupt(SIG_DFL);
    timings->repeats += !status || !timings->repeats;
    session->earlier_seconds += lineal_run_progress(run)->seconds;
    session->history = NULL;
    return status;
}

static lineal_status evolve(Session *session, lineal_error *error) {
    RunResult *result = &session->result;
    result->timings.seconds = calloc(session->repeats, sizeof *result->timings.seconds);
    if (!result->timings.seconds)
        return OUT_OF_MEMORY(error);
    if (session->history)
        fputs("generation,seconds,best_loss,best_length\n", session->history);
    lineal_status status = evolve_once(session);
    while (!status && result->timings.repeats < session->repeats) {
        lineal_run *finished = result->run;
        status =
            lineal_run_create(result->table, session->invocation->settings, &result->run, error);
        if (!status)
            status = evolve_once(session);
        lineal_run_destroy(status ? result->run : finished);
        result->run = status ? finished : result->run;
    }
    progress_close(&session->bar);
    return status;
}

static lineal_status evolve_and_report(Session *session, const lineal_table *test,
                                       lineal_error *error) {
    RunResult *result = &session->result;
    lineal_status status = evolve(session, error);
    bool interrupted = status == LINEAL_INTERRUPTED;
    int64_t generation = lineal_run_progress(result->run)->generation;
    if (status && !interrupted)
        return status;
    if (generation < 0)
        return FAIL(error, LINEAL_INTERRUPTED, "interrupted before any program was scored");
    status = lineal_run_score(result->run, result->table, &result->train, error);
    if (!status && test)
        status = lineal_run_score(result->run, test, &result->test, error);
    if (!status && session->invocation->flags[FLAG_JSON])
        status = print_json(session->invocation, generation, json_of_run(result), error);
    else if (!status)
        print_run(result);
    if (!status && interrupted)
        return FAIL(error, LINEAL_INTERRUPTED, "interrupted after generation %" PRId64, generation);
    return status;
}

static lineal_status check_repeats(Session *session, lineal_error *error) {
    const lineal_run *run = session->result.run;
    lineal_status status = flag_count(session->invocation, FLAG_REPEATS, &session->repeats, error);
    if (!status && session->repeats > MOST_TIMED_REPEATS)
        return FAIL(error, LINEAL_BAD_SETTING, "--repeats: at most %d", MOST_TIMED_REPEATS);
    if (!status && session->repeats > 1 && isfinite(limit_of(run, "time-limit")))
        return FAIL(
            error, LINEAL_BAD_SETTING,
            "--repeats times the same work again; give --generations in place of --time-limit");
    return status;
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    Workload workload;
    Output history = {0};
    lineal_status status =
        workload_load(&workload, invocation, invocation->arguments[0], BUILT_IN_SHAPE, error);
    Session session = {invocation,
                       {workload.name, workload.train, .test = {0, NAN, NAN}},
                       1,
                       NULL,
                       progress_open(invocation)};
    if (!status)
        status =
            lineal_run_create(workload.train, invocation->settings, &session.result.run, error);
    if (!status)
        status = check_repeats(&session, error);
    if (!status)
        status = output_open(&history, invocation, FLAG_HISTORY, error);
    session.history = history.stream;
    if (!status)
        status = evolve_and_report(&session, workload.test, error);
    free(session.result.timings.seconds);
    lineal_run_destroy(session.result.run);
    workload_clear(&workload);
    return output_close(&history, status, error);
}

const Command run_command = {
    .name = "run",
    .arguments = "[DATA]",
    .summary = "Evolve programs that predict a column of a table",
    .examples = "  lineal run\n"
                "  lineal run data.csv --target price --holdout 0.25 --time-limit 10\n"
                "  lineal run --random 4096x10 --preset thesis --backend scalar --cache 6",
    .most_arguments = 1,
    .groups = ALL_GROUPS,
    .flags = WORKLOAD_FLAGS | TAKES(FLAG_HISTORY) | TAKES(FLAG_REPEATS),
    .run = command};
