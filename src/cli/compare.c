/* lineal compare: whether a change of code, settings or machine helped, and where. */
#include "report/compare.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "report/overlay.h"
#include <limits.h>

enum { DEFAULT_SECONDS = 60 };

typedef struct {
    json_t *results;     /* as an overlay takes them, with the "machine" of each file */
    json_t *comparisons; /* of each later result with the first */
    bool of_suites;
} Compared;

static void add_result(Compared *compared, const char *argument, json_t *machine, json_t *figures) {
    Phrase name = PHRASE("%s", argument);
    make_utf8(name.text);
    json_array_append_new(compared->results, json_pack("{ss sO? so}", "name", name.text, "machine",
                                                       machine, "figures", figures));
}

static Phrase phrase_kind(const json_t *file) {
    const char *suite = json_text_at(file, "suite");
    Phrase kind = *suite ? PHRASE("the %s suite", suite) : PHRASE("a run");
    if (json_object_get(file, "suite_version"))
        phrase_add(&kind, ", version %g", json_number_at(file, "suite_version"));
    return kind;
}

/* Takes in files[later], and compares it with files[0] unless it is that. */
static lineal_status add_file(Compared *compared, const char *path, json_t *const files[2],
                              Timings timings[2], bool later, lineal_error *error) {
    json_t *file = files[later], *figures = json_object_get(file, "figures");
    const bool is_suite = *json_text_at(file, "suite");
    if (is_suite && !json_is_array(figures))
        return FAIL(error, LINEAL_BAD_DATA, "its \"figures\" are missing");
    if (!is_suite)
        TRY(timings_from_json(&timings[later], file, error));
    if (strcmp(phrase_kind(file).text, phrase_kind(files[0]).text) != 0)
        return FAIL(error, LINEAL_BAD_DATA, "it holds %s, and the first file %s",
                    phrase_kind(file).text, phrase_kind(files[0]).text);
    compared->of_suites = is_suite;
    add_result(compared, path, json_object_get(file, "machine"),
               is_suite ? json_incref(figures) : figures_of_run(&timings[later]));
    if (later)
        json_array_append_new(compared->comparisons, is_suite ? json_of_suite_comparison(files)
                                                              : json_of_comparison(files, timings));
    return LINEAL_OK;
}

static lineal_status read_files(Compared *compared, const Invocation *invocation,
                                lineal_error *error) {
    if (invocation->flags[FLAG_REPEATS] || setting_given(invocation->settings, "time-limit"))
        return FAIL(error, LINEAL_BAD_SETTING, "--repeats and --time-limit need --commands");
    json_t *files[2] = {0};
    Timings timings[2] = {0};
    lineal_status status = LINEAL_OK;
    for (size_t i = 0; !status && i < invocation->argument_count; i++) {
        const char *path = invocation->arguments[i];
        status = json_read(path, &files[i > 0], error);
        if (!status && (status = add_file(compared, path, files, timings, i > 0, error)))
            error_prefix(error, "%s: ", path);
        json_decref(files[1]);
        free(timings[1].seconds);
        files[1] = NULL;
        timings[1].seconds = NULL;
    }
    json_decref(files[0]);
    free(timings[0].seconds);
    return status;
}

static bool within_limit(void *context, double seconds) {
    const StudyProgress *progress = context;
    return study_progress_add(context, seconds) && progress->spent < progress->seconds;
}

static lineal_status time_commands(Compared *compared, const Invocation *invocation,
                                   lineal_error *error) {
    CommandTimes times = {invocation->arguments, invocation->argument_count};
    TRY(flag_repeats(invocation, MOST_ROUNDS, &times.wanted_rounds, error));
    const double limit = invocation->settings->time_limit;
    StudyProgress progress = study_progress_open(invocation, DEFAULT_SECONDS, "timing");
    times.may_go_on = times.wanted_rounds && limit <= 0 ? study_progress_add : within_limit;
    times.context = &progress;
    lineal_status status = commands_time(&times, error);
    study_progress_close(&progress);
    if (!status && !times.rounds)
        status = study_cancelled
                     ? FAIL(error, LINEAL_INTERRUPTED, "interrupted before a round was timed")
                     : FAIL(error, LINEAL_BAD_SETTING,
                            "no round was timed in %g s; raise --time-limit", progress.seconds);
    for (size_t i = 0; !status && i < times.count; i++) {
        add_result(compared, times.commands[i], NULL, figures_of_command(&times, i));
        if (i)
            json_array_append_new(compared->comparisons, json_of_command_comparison(&times, i));
    }
    free(times.seconds);
    return status;
}

static void print_compared(FILE *stream, const Compared *compared, bool with_figures) {
    size_t index;
    const json_t *each;
    json_array_foreach(compared->results, index, each) {
        const json_t *machine = json_object_get(each, "machine");
        Phrase line = PHRASE("[%zu] %s", index + 1, json_text_at(each, "name"));
        if (json_is_object(machine))
            phrase_add(&line, ": %s, %g CPUs%s%s", json_text_at(machine, "processor"),
                       json_number_at(machine, "cpus"), *json_text_at(machine, "date") ? ", " : "",
                       json_text_at(machine, "date"));
        print_line(stream, line.text);
    }
    fputc('\n', stream);
    if (with_figures)
        print_overlay(stream, compared->results);
    json_array_foreach(compared->comparisons, index, each) {
        fprintf(stream, "%sFrom [1] to [%zu]\n", index ? "\n" : "", index + 2);
        print_comparison(stream, each);
    }
}

static void write_page(FILE *page, const Compared *compared) {
    char *text = NULL;
    size_t size;
    FILE *summary = open_memstream(&text, &size);
    if (summary) {
        print_compared(summary, compared, false);
        fclose(summary);
    }
    html_element(page, "pre", text ? text : "");
    free(text);
    html_of_overlay(page, compared->results);
}

/* The last comparison also stands at the top of the JSON, where that of two runs belongs. */
static lineal_status report(const Compared *compared, const Invocation *invocation,
                            lineal_error *error) {
    FILE *csv = output_open(invocation, FLAG_CSV);
    if (csv)
        csv_of_overlay(csv, compared->results);
    output_close(FLAG_CSV);
    const size_t count = json_array_size(compared->comparisons);
    for (Document document = {0}; next_document(invocation, "Comparison", -1, &document);)
        if (document.html)
            write_page(document.stream, compared);
        else
            print_compared(stdout, compared, compared->of_suites || !count);
    json_t *body =
        json_pack("{sO sO}", "results", compared->results, "comparisons", compared->comparisons);
    if (count)
        json_object_update(body, json_array_get(compared->comparisons, count - 1));
    return print_json(invocation, -1, body, error);
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    Compared compared = {json_array(), json_array()};
    lineal_status status = (invocation->flags[FLAG_COMMANDS] ? time_commands : read_files)(
        &compared, invocation, error);
    if (!status && (json_array_size(compared.results) != invocation->argument_count ||
                    json_array_size(compared.comparisons) + 1 != invocation->argument_count))
        status = OUT_OF_MEMORY(error);
    if (!status)
        status = report(&compared, invocation, error);
    json_decref(compared.results);
    json_decref(compared.comparisons);
    return status;
}

const Command compare_command = {
    .name = "compare",
    .arguments = "FIRST.json [OTHER.json...]",
    .summary = "Set runs, benchmarks or commands side by side",
    .examples =
        "  lineal compare laptop.json server.json --report both.html --csv both.csv\n"
        "  lineal compare --commands 'old/lineal run data.csv' 'new/lineal run data.csv'\n"
        "Each file is from 'lineal bench SUITE --json' or 'lineal run --repeats 20 --json'. "
        "Commands are timed for at most 60 s, unless a limit or --repeats is given.",
    .least_arguments = 1,
    .most_arguments = INT_MAX,
    .groups = LINEAL_GROUP_SEARCH,
    .settings = (const char *const[]){"time-limit", NULL},
    .flags = TAKES(FLAG_COMMANDS) | TAKES(FLAG_REPEATS) | TAKES(FLAG_REPORT) | TAKES(FLAG_CSV),
    .partial = "the comparison is partial",
    .run = command};
