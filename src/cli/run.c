/* lineal run: evolve a population, and report the best program and where the time went. */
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

static lineal_status evolve(lineal_run *run, const Invocation *invocation, FILE *history) {
    const lineal_progress *progress = lineal_run_progress(run);
    const double generations = limit_of(run, "generations"), seconds = limit_of(run, "time-limit");
    ProgressBar bar = progress_open(invocation);
    running = run;
    on_interrupt(interrupt);
    if (history)
        fputs("generation,seconds,best_loss,best_length\n", history);

    lineal_status status = LINEAL_OK;
    while (!status && !progress->finished) {
        int64_t before = progress->generation;
        status = lineal_run_advance(run, history ? 1 : 0, 0.1);
        if (history && progress->generation > before)
            fprintf(history, "%" PRId64 ",%.6f,%.17g,%zu\n", progress->generation,
                    progress->seconds, progress->best_loss, progress->best_length);
        progress_show(&bar,
                      MAX((double)progress->generation / generations, progress->seconds / seconds),
                      progress->seconds, "generation %" PRId64 ", best loss %.6g",
                      progress->generation, progress->best_loss);
    }
    on_interrupt(SIG_DFL);
    progress_close(&bar);
    return status;
}

static void print_score(const char *name, const lineal_score *score, bool classes) {
    printf("  %-6s%9zu rows   loss %-12.6g %s ", name, score->rows, score->loss,
           classes ? "accuracy" : "R2");
    if (isnan(score->score))
        puts("undefined: the target is constant");
    else
        printf("%.6g\n", score->score);
}

static void print_result(lineal_run *run, const Workload *workload, const lineal_score scores[2]) {
    const lineal_progress *progress = lineal_run_progress(run);
    const lineal_settings *settings = lineal_run_settings(run);
    size_t classes = lineal_table_classes(workload->train);
    print_table(stdout, workload->name, workload->train);
    printf("%" PRId64 " generation%s of %s programs in %s (", progress->generation,
           plural(progress->generation), phrase_setting(settings, "population").text,
           phrase_seconds(progress->seconds).text);
    print_speed_settings(stdout, settings);
    printf(")\n\nBest program: generation %" PRId64 ", %zu effective instruction%s, ",
           progress->best_generation, progress->best_length, plural(progress->best_length));
    if (classes)
        printf("class from the largest of r[1] to r[%zu]\n", classes);
    else
        puts("output in r[1]");
    print_program(stdout, progress->best, progress->best_length, "  ", workload->train);
    printf("\nScore (loss: %s)\n", phrase_setting(settings, "loss").text);
    print_score("train", &scores[0], classes);
    if (workload->test)
        print_score("test", &scores[1], classes);
    putchar('\n');
    print_work(stdout, lineal_run_work(run), progress->seconds);
    printf("\nDigest %s\n", lineal_run_digest(run));
}

static json_t *json_of_result(lineal_run *run, const Workload *workload,
                              const lineal_score scores[2]) {
    const lineal_progress *progress = lineal_run_progress(run);
    json_t *body = json_pack(
        "{ss sI sf s[f] so so so so s{so sI sI}}", "digest", lineal_run_digest(run), "generations",
        (json_int_t)progress->generation, "seconds", progress->seconds, "samples",
        progress->seconds, "settings",
        json_of_settings(lineal_run_settings(run), ALL_GROUPS & ~LINEAL_GROUP_TABLE), "data",
        json_of_table(workload->train), "train", json_of_score(&scores[0]), "test",
        json_of_score(&scores[1]), "best", "program",
        json_of_program(progress->best, progress->best_length), "length",
        (json_int_t)progress->best_length, "generation", (json_int_t)progress->best_generation);
    json_object_update_new(body, json_of_work(lineal_run_work(run)));
    return body;
}

static lineal_status report(lineal_run *run, const Invocation *invocation, const Workload *workload,
                            lineal_error *error) {
    lineal_score scores[2] = {{0}, {0, NAN, NAN}};
    lineal_status status = lineal_run_score(run, workload->train, &scores[0], error);
    if (!status && workload->test)
        status = lineal_run_score(run, workload->test, &scores[1], error);
    if (status)
        return status;
    if (invocation->flags[FLAG_JSON])
        return print_json(invocation, lineal_run_progress(run)->generation,
                          json_of_result(run, workload, scores), error);
    print_result(run, workload, scores);
    return LINEAL_OK;
}

static lineal_status evolve_and_report(lineal_run *run, const Invocation *invocation,
                                       const Workload *workload, FILE *history,
                                       lineal_error *error) {
    bool interrupted = evolve(run, invocation, history);
    int64_t generation = lineal_run_progress(run)->generation;
    if (generation < 0)
        return FAIL(error, LINEAL_INTERRUPTED, "interrupted before any program was scored");
    lineal_status status = report(run, invocation, workload, error);
    if (!status && interrupted)
        return FAIL(error, LINEAL_INTERRUPTED, "interrupted after generation %" PRId64, generation);
    return status;
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    Workload workload;
    Output history = {0};
    lineal_run *run = NULL;
    lineal_status status =
        workload_load(&workload, invocation, invocation->arguments[0], BUILT_IN_SHAPE, error);
    if (!status)
        status = lineal_run_create(workload.train, invocation->settings, &run, error);
    if (!status)
        status = output_open(&history, invocation, FLAG_HISTORY, error);
    if (!status)
        status = evolve_and_report(run, invocation, &workload, history.stream, error);
    lineal_run_destroy(run);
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
    .flags = WORKLOAD_FLAGS | TAKES(FLAG_HISTORY),
    .run = command};
