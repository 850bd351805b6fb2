/* lineal bench: suites of experiments on this machine. */
#include "base/common.h"
#include "base/error.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/warnings.h"
#include "report/profile.h"
#include "report/suite.h"
#include "report/terminal.h"
#include "settings/settings.h"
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
    Workload workload;
    ProgressBar bar;
    uint64_t start;
    int64_t threads[MOST_THREAD_COUNTS];
} Bench;

static void show_progress(void *context, double done) {
    Bench *bench = context;
    progress_show(&bench->bar, done, seconds_since(bench->start), "%s", bench->info->name);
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

/* A benchmark has the machine to itself, so it pins even a few workers, unless under a quota. */
static lineal_status prefer_pinning(lineal_settings *settings, lineal_error *error) {
    lineal_machine *machine;
    TRY(lineal_machine_describe(NULL, &machine, error));
    const bool pins = machine->pinned && !setting_given(settings, "pin");
    lineal_machine_destroy(machine);
    return pins ? lineal_settings_set(settings, "pin", "on", error) : LINEAL_OK;
}

static lineal_status read_threads(Bench *bench, const Invocation *invocation, lineal_error *error) {
    size_t count;
    lineal_status status = flag_threads(invocation, bench->threads, &count, error);
    if (status || !invocation->flags[FLAG_THREAD_LIST])
        return status;
    bench->suite->threads = bench->threads;
    bench->suite->thread_counts = count;
    return varies_threads(bench) ? LINEAL_OK
                                 : lineal_settings_set(invocation->settings, "threads",
                                                       invocation->flags[FLAG_THREAD_LIST], error);
}

static lineal_status prepare(Bench *bench, const Invocation *invocation, lineal_error *error) {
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
    if (strcmp(phrase_setting(invocation->settings, "time-limit").text, "0") != 0)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--time-limit: a suite's size is set by --generations, --repeats and --full");
    Suite *suite = bench->suite = calloc(1, sizeof *suite);
    if (!suite)
        return OUT_OF_MEMORY(error);
    lineal_status status = flag_count(invocation, FLAG_REPEATS, &suite->repeats, error);
    if (!status && suite->repeats > MOST_SAMPLES)
        return FAIL(error, LINEAL_BAD_SETTING, "--repeats: at most %d", MOST_SAMPLES);
    if (!status)
        status = read_threads(bench, invocation, error);
    if (!status && varies_threads(bench))
        status = prefer_pinning(invocation->settings, error);
    if (!status && bench->info->shape)
        status = workload_load(&bench->workload, invocation, path, bench->info->shape, error);
    suite->table = bench->workload.train;
    suite->settings = invocation->settings;
    suite->full = invocation->flags[FLAG_FULL];
    suite->on_progress = show_progress;
    suite->on_profile = keep_warnings;
    suite->context = bench;
    suite->cancelled = &study_cancelled;
    return status;
}

static void write_page(FILE *page, const void *context, const Provenance *provenance) {
    const Bench *bench = context;
    html_of_suite(page, bench->info->title, bench->suite, provenance);
}

static void warn_of_noise(Suite *suite) {
    const double notable_noise = 0.05;
    if (suite->standard.noise > notable_noise)
        suite_warn(suite, PHRASE("The machine was not quiet: typical runs took %.0f%% longer than "
                                 "the quiet seconds, so "
                                 "the score may be too low and may not repeat.",
                                 100 * suite->standard.noise));
}

static lineal_status report(const Bench *bench, const Invocation *invocation, lineal_error *error) {
    warn_of_noise(bench->suite);
    for (size_t i = 0; i < bench->suite->warning_count; i++)
        warn("%s", bench->suite->warnings[i].text);
    lineal_status status = write_report(invocation, -1, &bench->workload, write_page, bench, error);
    if (status)
        return status;
    if (invocation->flags[FLAG_JSON]) {
        json_t *body = json_pack("{ss sb so}", "suite", bench->info->name, "partial",
                                 study_cancelled, "figures", json_of_suite(bench->suite));
        if (bench->info->run == bench_standard)
            json_object_update_new(body, json_of_standard(bench->suite));
        return print_json(invocation, -1, body, error);
    }
    puts(bench->info->title);
    if (bench->workload.train)
        print_table(stdout, bench->workload.name, bench->workload.train);
    print_suite(stdout, bench->suite);
    return LINEAL_OK;
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    Bench bench = {.bar = progress_open(invocation), .start = monotonic_now()};
    lineal_status status = prepare(&bench, invocation, error);
    if (!status) {
        cancel_study_on_interrupt();
        status = suite_run(bench.suite, bench.info->run, error);
    }
    progress_close(&bench.bar);
    if (!status || status == LINEAL_INTERRUPTED)
        status = report(&bench, invocation, error);
    if (!status && study_cancelled)
        status = FAIL(error, LINEAL_INTERRUPTED, "interrupted; the figures are partial");
    free(bench.suite);
    workload_clear(&bench.workload);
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
    .flags = TAKES(FLAG_RANDOM) | TAKES(FLAG_THREAD_LIST) | TAKES(FLAG_FULL) | TAKES(FLAG_REPEATS) |
             TAKES(FLAG_REPORT),
    .common = (const char *const[]){"threads", "repeats", "full", "random", "generations", "report",
                                    "json", NULL},
    .run = command};
