/* The result of a run, as text. */
#include "report/run.h"

#include "base/common.h"
#include "model/model.h"
#include "report/classes.h"
#include "report/fit.h"
#include "report/terminal.h"
#include "settings/settings.h"
#include <inttypes.h>
#include <limits.h>
#include <string.h>

enum { LINE_WIDTH = 100, MOST_FORMULA_LINES = 10, MOST_CANDIDATES = 9, MOST_CONSTANTS_SHOWN = 12 };
enum { FRONT_FORMULA_WIDTH = 64, VERBOSE_LINES = 200, MOST_LISTED = 256 };

void print_score(FILE *stream, const char *name, const lineal_score *score, const char *kind,
                 const char *rows) {
    fprintf(stream, "  %-10s%8zu rows   loss %-12.6g %s %-9.6g (%s", name, score->rows, score->loss,
            kind, score->score, rows);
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

static void print_constants(const RunResult *result, bool verbose) {
    const bool is_exact = result->train.score > 1 - 1e-9;
    const size_t count = is_exact ? result->written_count : result->constant_count;
    if (!count || (count > MOST_CONSTANTS_SHOWN && !verbose))
        return;
    int column = printf("  Standard errors:");
    for (size_t i = 0; i < count; i++) {
        const Phrase constant = phrase_constant(result, i, "+-");
        if (column + (int)strlen(constant.text) + 2 > LINE_WIDTH)
            column = printf("\n   ") - 1;
        column += printf(" %s%s", constant.text, i + 1 < count ? "," : "\n");
    }
}

static void print_formula(const RunResult *result, bool verbose) {
    printf("\nFormula, size %zu\n", lineal_model_size(result->model));
    print_excerpt(result->formula, verbose ? VERBOSE_LINES : MOST_FORMULA_LINES, LINE_WIDTH - 6,
                  "text");
    print_constants(result, verbose);
    if (*describe_chi_squared(result).text)
        printf("  %s\n", describe_chi_squared(result).text);
    if (result->candidate == result->front->chosen)
        write_notes_of(&(Document){stdout}, result->front->notes);
}

static void print_short_model(const RunResult *result) {
    size_t index;
    const Phrase sentence = run_short_model(result, &index);
    if (!*sentence.text)
        return;
    printf("\n%s\n", sentence.text);
    print_excerpt(result->lines[index], MOST_FORMULA_LINES, LINE_WIDTH - 6, "text");
}

static void print_scores(const RunResult *result) {
    printf("\nScore (loss: %s)\n", phrase_setting(lineal_run_settings(result->run), "loss").text);
    ScoreLine lines[3];
    for (size_t i = 0, count = run_score_lines(result, lines); i < count; i++)
        print_score(stdout, lines[i].name, lines[i].score,
                    score_name(result->model->loss, result->table), lines[i].rows.text);
    if (lineal_table_classes(result->table))
        printf("  %s\n", run_baseline(result).text);
}

/* So that it fits its column, and is never -0. */
static double shown_score(double score) {
    return fabs(score) < 5e-6 ? 0 : fmax(score, -99);
}

static void print_front(const RunResult *result, bool verbose) {
    const lineal_front *front = result->front;
    bool shown[MOST_LISTED];
    assert(front->count <= MOST_LISTED);
    run_thin_front(result, verbose ? MOST_LISTED : MOST_CANDIDATES, shown);
    const bool tested = result->test_table;
    printf("\nFront of size against %s; --pick N takes another\n",
           score_name(result->model->loss, result->table));
    printf("  %4s%6s%10s%s%s  formula\n", "N", "size", "train",
           front->validation_rows ? "  validation" : "", tested ? "      test" : "");
    for (size_t index = 0; index < front->count; index++) {
        const lineal_candidate *candidate = front->candidates[index];
        if (!shown[index])
            continue;
        printf("%s%4zu%6zu%10.5f", index == result->candidate ? "->" : "  ", index + 1,
               candidate->size, shown_score(candidate->train.score));
        if (front->validation_rows)
            printf("%12.5f", shown_score(candidate->validation.score));
        if (tested)
            printf("%10.5f", shown_score(result->tests[index].score));
        printf("  %s%s\n",
               phrase_start(result->lines[index],
                            FRONT_FORMULA_WIDTH - 10 * tested - (candidate->regular ? 0 : 8))
                   .text,
               candidate->regular ? "" : " (pole?)");
    }
}

static void print_program(const RunResult *result) {
    const size_t size = lineal_model_size(result->model),
                 classes = lineal_table_classes(result->table);
    printf("\nBest program: generation %" PRId64 ", %zu effective instruction%s, ",
           result->front->candidates[result->candidate]->generation, size, plural(size));
    if (classes)
        printf("class from the largest of r[1] to r[%zu]\n", classes);
    else
        puts("output in r[1]");
    print_excerpt(result->program,
                  lineal_run_settings(result->run)->readout ? VERBOSE_LINES : SIZE_MAX, INT_MAX,
                  "program");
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

static void print_effort(const RunResult *result) {
    const lineal_progress *progress = lineal_run_progress(result->run);
    const lineal_settings *settings = lineal_run_settings(result->run);
    if (progress->generation < 0)
        fputs("Part of generation 0,", stdout);
    else
        printf("%" PRId64 " generation%s", progress->generation, plural(progress->generation));
    printf(" of %s programs in %s (", phrase_setting(settings, "population").text,
           phrase_seconds(progress->seconds).text);
    if (settings->islands != 1)
        printf("on each of %s islands; %u rank%s of ", phrase_setting(settings, "islands").text,
               MAX(settings->ranks.count, 1), plural(MAX(settings->ranks.count, 1)));
    print_speed_settings(stdout, settings);
    puts(")");
}

void print_run(const RunResult *result, bool verbose) {
    lineal_run *run = result->run;
    if (result->test_table &&
        strcmp(lineal_table_notes(result->test_table), lineal_table_notes(result->table)) != 0)
        print_table(stdout, "Test", result->test_table);
    print_formula(result, verbose);
    print_scores(result);
    write_class_scores(&(Document){stdout}, result->table,
                       result->test_table ? &result->test_classes : &result->train_classes,
                       result->test_table ? "test" : "training");
    print_short_model(result);
    if (result->front->count > 1)
        print_front(result, verbose);
    if (verbose)
        print_program(result);
    putchar('\n');
    print_repeats(&result->timings);
    print_effort(result);
    if (*run_outlook(result).text)
        puts(run_outlook(result).text);
    if (verbose) {
        putchar('\n');
        print_work(stdout, lineal_run_work(run), lineal_run_progress(run)->seconds);
        putchar('\n');
        print_stages(stdout, run);
        putchar('\n');
    } else {
        print_largest_parts(stdout, lineal_run_work(run));
    }
    printf("Digest %s\n", lineal_run_digest(run));
}
