/* The result of a run, as text and JSON. */
#include "report/run.h"

#include "base/common.h"
#include "base/error.h"
#include "report/terminal.h"
#include "settings/settings.h"
#include <inttypes.h>
#include <limits.h>
#include <string.h>

enum { LINE_WIDTH = 100, MOST_FORMULA_LINES = 24, MOST_PROGRAM_LINES = 12, MOST_CANDIDATES = 10 };

lineal_status run_result_predict(RunResult *result, lineal_error *error) {
    const lineal_table *table = result->test_table ? result->test_table : result->table;
    result->predictions = calloc(lineal_table_rows(table), sizeof *result->predictions);
    return result->predictions
               ? lineal_model_predict(result->model, table, result->predictions, NULL, NULL, error)
               : OUT_OF_MEMORY(error);
}

void run_result_clear(RunResult *result) {
    lineal_model_destroy(result->model);
    free(result->program);
    free(result->formula);
    free(result->predictions);
}

size_t run_score_lines(const RunResult *result, ScoreLine *lines) {
    const lineal_front *front = result->front;
    size_t count = 0;
    lines[count++] = (ScoreLine){"train", &result->train, {"all training rows"}};
    if (front->validation_rows)
        lines[count++] = (ScoreLine){
            "validation", &front->candidates[result->candidate]->validation,
            PHRASE("those that chose it, fitted on the search's %zu", front->search_rows)};
    if (result->test_table)
        lines[count++] = (ScoreLine){"test", &result->test, {"never seen"}};
    return count;
}

void print_score(FILE *stream, const char *name, const lineal_score *score, bool classes,
                 const char *rows) {
    fprintf(stream, "  %-10s%8zu rows   loss %-12.6g %s %-9.6g (%s", name, score->rows, score->loss,
            classes ? "accuracy" : "R2", score->score, rows);
    if (score->not_finite)
        fprintf(stream, "; %zu not finite", score->not_finite);
    fputs(")\n", stream);
}

/* A long line breaks before a + or a - that stands outside all brackets, if there is one. */
static int line_length(const char *text, int width, int *depth) {
    int length = (int)strcspn(text, "\n"), cut = 0, depth_at_cut = 0;
    for (int at = 0; length > width && at < length && (at < width || !cut); at++) {
        *depth += (text[at] == '(') - (text[at] == ')');
        if (at && (!strncmp(text + at, " + ", 3) || !strncmp(text + at, " - ", 3)) &&
            (!*depth || !cut || depth_at_cut)) {
            cut = at;
            depth_at_cut = *depth;
        }
    }
    *depth = cut ? depth_at_cut : 0;
    return cut ? cut : length;
}

static void print_excerpt(const char *text, size_t most_lines, int width, const char *form) {
    int depth = 0;
    for (size_t lines = 0; *text && lines < most_lines; lines++) {
        int length = line_length(text, width, &depth);
        printf("  %s%.*s\n", *text == ' ' ? "   " : "", length, text);
        text += length + (text[length] == '\n');
    }
    if (*text)
        printf("  ... for the rest, save it with --model and use 'lineal export --to %s'\n", form);
}

static void print_model(const RunResult *result) {
    const size_t size = lineal_model_size(result->model),
                 classes = lineal_table_classes(result->table);
    const bool plain =
        !strcmp(phrase_setting(lineal_run_settings(result->run), "readout").text, "off");
    printf("Best program: generation %" PRId64 ", %zu effective instruction%s, ",
           result->front->candidates[result->candidate]->generation, size, plural(size));
    if (classes)
        printf("class from the largest of r[1] to r[%zu]\n", classes);
    else
        puts("output in r[1]");
    print_excerpt(result->program, plain ? SIZE_MAX : MOST_PROGRAM_LINES + classes, INT_MAX,
                  "program");
    puts("\nFormula");
    print_excerpt(result->formula, MOST_FORMULA_LINES, LINE_WIDTH - 6, "text");
}

static void print_front(const RunResult *result) {
    const lineal_front *front = result->front;
    const size_t spacing = howmany(front->count, MOST_CANDIDATES);
    printf("\nFront of size against loss; --pick N takes another\n  %4s%7s%14s", "N", "size",
           "search loss");
    if (front->validation_rows)
        printf("%18s%10s", "validation loss",
               lineal_table_classes(result->table) ? "accuracy" : "R2");
    for (size_t index = 0; index < front->count; index++) {
        const lineal_candidate *candidate = front->candidates[index];
        if ((front->count - 1 - index) % spacing && index != result->candidate)
            continue;
        printf("\n  %4zu%7zu%14.5g", index + 1, candidate->size, candidate->search_loss);
        if (front->validation_rows)
            printf("%18.5g%10.4g", candidate->validation.loss, candidate->validation.score);
        fputs(index == result->candidate ? "  <- the model" : "", stdout);
    }
    putchar('\n');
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
    print_table(stdout, result->name, result->table);
    if (result->test_table &&
        strcmp(lineal_table_notes(result->test_table), lineal_table_notes(result->table)) != 0)
        print_table(stdout, "Test", result->test_table);
    if (progress->generation < 0)
        fputs("Part of generation 0,", stdout);
    else
        printf("%" PRId64 " generation%s", progress->generation, plural(progress->generation));
    printf(" of %s programs in %s (", phrase_setting(settings, "population").text,
           phrase_seconds(progress->seconds).text);
    if (strcmp(phrase_setting(settings, "islands").text, "1") != 0)
        printf("on each of %s islands; %u rank%s of ", phrase_setting(settings, "islands").text,
               MAX(settings->ranks.count, 1), plural(MAX(settings->ranks.count, 1)));
    print_speed_settings(stdout, settings);
    fputs(")\n\n", stdout);
    print_model(result);
    if (result->front->count > 1)
        print_front(result);
    printf("\nScore (loss: %s)\n", phrase_setting(settings, "loss").text);
    ScoreLine lines[3];
    for (size_t i = 0, count = run_score_lines(result, lines); i < count; i++)
        print_score(stdout, lines[i].name, lines[i].score, lineal_table_classes(result->table),
                    lines[i].rows.text);
    putchar('\n');
    print_repeats(&result->timings);
    print_work(stdout, lineal_run_work(run), progress->seconds);
    putchar('\n');
    print_stages(stdout, run);
    printf("\nDigest %s\n", lineal_run_digest(run));
}

static json_t *json_of_front(const lineal_front *front) {
    json_t *list = json_array();
    for (const lineal_candidate *const *at = front->candidates;
         at < front->candidates + front->count; at++)
        json_array_append_new(list, json_pack("{sI sI so so}", "size", (json_int_t)(*at)->size,
                                              "generation", (json_int_t)(*at)->generation,
                                              "search_loss", json_finite((*at)->search_loss),
                                              "validation", json_of_score(&(*at)->validation)));
    return list;
}

json_t *json_of_run(const RunResult *result) {
    lineal_run *run = result->run;
    const lineal_progress *progress = lineal_run_progress(run);
    const lineal_candidate *candidate = result->front->candidates[result->candidate];
    json_t *best = json_pack(
        "{ss ss sI sI sI}", "program", result->program, "formula", result->formula, "length",
        (json_int_t)lineal_model_size(result->model), "generation",
        (json_int_t)candidate->generation, "candidate", (json_int_t)result->candidate + 1);
    json_t *body = json_pack(
        "{ss sI sb so so so so so s{sI so} so so}", "digest", lineal_run_digest(run), "generations",
        (json_int_t)MAX(progress->generation, 0), "partial", progress->generation < 0, "settings",
        json_of_settings(lineal_run_settings(run), ~(unsigned)LINEAL_GROUP_TABLE), "data",
        json_of_table(result->table), "train", json_of_score(&result->train), "validation",
        json_of_score(&candidate->validation), "test", json_of_score(&result->test), "search",
        "rows", (json_int_t)result->front->search_rows, "loss", json_finite(candidate->search_loss),
        "best", best, "front", json_of_front(result->front));
    json_object_update_new(body, json_of_timings(&result->timings));
    json_object_update_new(body, json_of_work(lineal_run_work(run)));
    json_object_set_new(body, "ranks", json_integer(MAX(lineal_run_settings(run)->ranks.count, 1)));
    json_object_set_new(body, "stages", json_of_stages(run));
    return body;
}
