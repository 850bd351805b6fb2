/* lineal bench: suites of experiments on this machine. */
#include "cli/forecast.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/warnings.h"
#include "report/suite.h"
#include <string.h>

typedef struct {
    const char *name, *title;
    const char *shape; /* of its generated data; NULL if it takes none */
    lineal_status (*run)(Suite *suite, lineal_error *error);
} SuiteInfo;

static const SuiteInfo suites[] = {
    {"standard", "The standard suite", NULL, bench_standard},
    {"scaling", "Scaling with threads", BUILT_IN_SHAPE, bench_scaling},
    {"kernels", "Operators and back ends", NULL, bench_kernels},
    {"thesis", "Trace caching: the thesis's experiments", "256x10", bench_thesis},
    {"memory", "Memory and the cost of copying a register", NULL, bench_memory},
    {"lifetimes", "Lifetimes of snapshots", "256x10", bench_lifetimes},
};

typedef struct {
    const SuiteInfo *info;
    Suite *suite;
    StudyProgress progress;
    uint64_t start;
    int64_t threads[MOST_THREAD_COUNTS];
    Forecast forecast;
} Bench;

static void show_progress(void *context, double done) {
    Bench *bench = context;
    progress_show(&bench->progress.bar, done, seconds_since(bench->start), "%s", bench->info->name);
}

/* The suite itself says when it lacks CPUs. */
static void keep_warnings(void *context, const lineal_profile *profile) {
    const Bench *bench = context;
    for (size_t i = 0; i < profile->warning_count; i++) {
        const lineal_warning *warning = profile->warnings[i];
        const bool said =
            warning->kind == LINEAL_WARNING_OVERSUBSCRIBED ||
            warning->kind == LINEAL_WARNING_QUOTA ||
            (warning->kind == LINEAL_WARNING_COMPETITION && bench->suite->found_competition);
        if (!said)
            suite_warn(bench->suite, describe_warning_on_threads(&(Finding){profile}, warning));
    }
}

static bool varies_threads(const Bench *bench) {
    return bench->info->run == bench_scaling || bench->info->run == bench_standard;
}

static lineal_status read_threads(Bench *bench, const Invocation *invocation, lineal_error *error) {
    size_t count;
    TRY(flag_threads(invocation, bench->threads, &count, error));
    if (!invocation->flags[FLAG_THREAD_LIST])
        return LINEAL_OK;
    bench->suite->threads = bench->threads;
    bench->suite->thread_counts = count;
    return varies_threads(bench) ? LINEAL_OK
                                 : lineal_settings_set(invocation->settings, "threads",
                                                       invocation->flags[FLAG_THREAD_LIST], error);
}

static lineal_status prepare(Bench *bench, Invocation *invocation, lineal_error *error) {
    const char *name = invocation->arguments[0], *path = invocation->arguments[1];
    for (size_t i = 0; name && i < COUNT_OF(suites); i++)
        if (!strcmp(name, suites[i].name))
            bench->info = &suites[i];
    if (!bench->info)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "there is no suite '%s'; there are standard, scaling, kernels, thesis, memory "
                    "and lifetimes",
                    name ? name : "");
    if (!bench->info->shape && (path || invocation->flags[FLAG_RANDOM]))
        return FAIL(error, LINEAL_BAD_SETTING, "the %s suite takes no data", name);
    if (invocation->flags[FLAG_FORECAST] && bench->info->run != bench_scaling)
        return FAIL(error, LINEAL_BAD_SETTING, "--forecast: it is for the scaling suite");
    if (invocation->settings->time_limit > 0)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--time-limit: a suite's size is set by --generations, --repeats and --full");
    Suite *suite = bench->suite = calloc(1, sizeof *suite);
    if (!suite)
        return OUT_OF_MEMORY(error);
    TRY(flag_repeats(invocation, MOST_SAMPLES, &suite->repeats, error));
    TRY(read_threads(bench, invocation, error));
    /* A benchmark has the machine to itself, so it pins even a few workers, unless under a quota.
     */
    if (varies_threads(bench) && invocation->machine->pinned &&
        !setting_given(invocation->settings, "pin"))
        TRY(lineal_settings_set(invocation->settings, "pin", "on", error));
    if (bench->info->shape)
        TRY(workload_load(invocation, path, bench->info->shape, error));
    suite->table = invocation->workload.train;
    suite->machine = invocation->machine;
    suite->settings = invocation->settings;
    suite->full = invocation->flags[FLAG_FULL];
    suite->on_progress = show_progress;
    suite->on_profile = keep_warnings;
    suite->context = bench;
    suite->cancelled = &study_cancelled;
    return LINEAL_OK;
}

static void warn_of_noise(Suite *suite) {
    const double notable_noise = 0.05;
    if (suite->standard.noise > notable_noise)
        suite_warn(suite,
                   PHRASE("The machine was not quiet: typical runs took %.0f%% longer than "
                          "the quiet seconds, so the score may be too low and may not repeat.",
                          100 * suite->standard.noise));
}

static lineal_status report(const Bench *bench, const Invocation *invocation, lineal_error *error) {
    warn_of_noise(bench->suite);
    for (size_t i = 0; i < bench->suite->warning_count; i++)
        warn("%s", bench->suite->warnings[i].text);
    if (!invocation->flags[FLAG_JSON])
        puts(bench->info->title);
    for (Document document = {0}; next_document(invocation, bench->info->title, -1, &document);) {
        (document.html ? html_of_suite : print_suite)(document.stream, bench->suite);
        write_forecasts(&document, bench->forecast.found);
    }
    json_t *body = json_pack("{ss sb so}", "suite", bench->info->name, "partial", study_cancelled,
                             "figures", json_of_suite(bench->suite));
    if (bench->info->run == bench_standard)
        json_object_update_new(body, json_of_standard(bench->suite));
    return print_json(invocation, -1, json_with_forecasts(body, bench->forecast.found), error);
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    Bench bench = {.start = monotonic_now()};
    lineal_status status = prepare(&bench, invocation, error);
    lineal_settings scaled = scaling_settings(invocation->settings);
    if (!status)
        status = forecast_workload(invocation, &scaled, 0, &bench.forecast, error);
    if (!status) {
        bench.progress = study_progress_open(invocation, INFINITY, bench.info->name);
        status = suite_run(bench.suite, bench.info->run, error);
        study_progress_close(&bench.progress);
    }
    if (!status || status == LINEAL_INTERRUPTED)
        status = report(&bench, invocation, error);
    free(bench.suite);
    lineal_study_destroy(bench.forecast.study);
    return status;
}

const Command bench_command = {
    .name = "bench",
    .arguments = "standard|scaling|kernels|thesis|memory|lifetimes [DATA]",
    .summary = "Score this machine, or measure scaling, operators or caches",
    .examples = "  lineal bench standard --json > machine.json\n"
                "  lineal bench scaling data.csv --threads 1,2,4,8 --report scaling.html\n"
                "  lineal bench kernels --isa avx2\n"
                "  lineal bench thesis digits.csv --full --threads auto\n"
                "  lineal bench memory\n"
                "  lineal bench lifetimes --registers 4 --cache 10",
    .least_arguments = 1,
    .most_arguments = 2,
    .groups = ALL_GROUPS,
    .flags = FORECAST_FLAGS | TAKES(FLAG_RANDOM) | TAKES(FLAG_THREAD_LIST) | TAKES(FLAG_FULL) |
             TAKES(FLAG_REPEATS) | TAKES(FLAG_REPORT),
    .common = (const char *const[]){"threads", "forecast", "repeats", "full", "random",
                                    "generations", "report", "json", NULL},
    .partial = "the figures are partial",
    .needs_machine = true,
    .run = command};
