/* The result of a run, as text and JSON. */
#include "report/run.h"

#include "report/terminal.h"
#include <inttypes.h>
#include <math.h>

static void print_score(const char *name, const lineal_score *score, bool classes) {
    printf("  %-6s%9zu rows   loss %-12.6g %s ", name, score->rows, score->loss,
           classes ? "accuracy" : "R2");
    if (isnan(score->score))
        puts("undefined: the target is constant");
    else
        printf("%.6g\n", score->score);
}

static void print_repeats(const Timings *timings) {
    double totals[MOST_TIMED_REPEATS];
    if (timings->repeats < 2)
        return;
    for (size_t repeat = 0; repeat < timings->repeats; repeat++)
        totals[repeat] = timings_total(timings, repeat, 0);
    double median = median_of(totals, timings->repeats).value;
    printf("%zu repeats: median %s, from %s to %s. The last one follows.\n\n", timings->repeats,
           phrase_seconds(median).text, phrase_seconds(totals[0]).text,
           phrase_seconds(totals[timings->repeats - 1]).text);
}

void print_run(const RunResult *result) {
    lineal_run *run = result->run;
    const lineal_progress *progress = lineal_run_progress(run);
    const lineal_settings *settings = lineal_run_settings(run);
    size_t classes = lineal_table_classes(result->table);
    print_table(stdout, result->name, result->table);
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
    print_program(stdout, progress->best, progress->best_length, "  ", result->table);
    printf("\nScore (loss: %s)\n", phrase_setting(settings, "loss").text);
    print_score("train", &result->train, classes);
    if (result->test.rows)
        print_score("test", &result->test, classes);
    putchar('\n');
    print_repeats(&result->timings);
    print_work(stdout, lineal_run_work(run), progress->seconds);
    putchar('\n');
    print_stages(stdout, run);
    printf("\nDigest %s\n", lineal_run_digest(run));
}

json_t *json_of_run(const RunResult *result) {
    lineal_run *run = result->run;
    const lineal_progress *progress = lineal_run_progress(run);
    json_t *body = json_pack(
        "{ss sI so so so so s{so sI sI}}", "digest", lineal_run_digest(run), "generations",
        (json_int_t)progress->generation, "settings",
        json_of_settings(lineal_run_settings(run), ~(unsigned)LINEAL_GROUP_TABLE), "data",
        json_of_table(result->table), "train", json_of_score(&result->train), "test",
        json_of_score(&result->test), "best", "program",
        json_of_program(progress->best, progress->best_length), "length",
        (json_int_t)progress->best_length, "generation", (json_int_t)progress->best_generation);
    json_object_update_new(body, json_of_timings(&result->timings));
    json_object_update_new(body, json_of_work(lineal_run_work(run)));
    json_object_set_new(body, "stages", json_of_stages(run));
    return body;
}
