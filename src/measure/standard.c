/* The standard suite: fixed work with known results, which scores a machine. */
#include "measure/standard.h"

#include "base/error.h"
#include "measure/replica.h"
#include <math.h>

/* Plain LGP, whose digests change only with the last bits of a function. With no reuse, neither
 * does the work. */
static const char common[] =
    "preset thesis seed 1 cache off memo off skip-introns off speculate off";

/* A change to any of these needs a new STANDARD_VERSION. */
static const StandardWorkload standard[STANDARD_WORKLOADS] = {
    {"arithmetic", "add, subtract and multiply on rows in cache", 16384, 8,
     "ops add,sub,mul registers 8 population 2048 length 64 generations 8",
     "407f628900b8ceaf2ad39b934aea720f"},
    {"functions", "exp, log, sin, cos and tanh", 2048, 8,
     "ops add,exp,log,sin,cos,tanh registers 8 population 2048 length 32 generations 8",
     "0867c020558221f450f46668f059a215"},
    {"memory", "storing and restoring traces that no cache holds", 2048, 8,
     "ops add,mul registers 4 population 1024 length 16 generations 16 cache 15 cache-memory 1G",
     "72bb7f056fbdab0d911f2164f396f424"},
    {"synchronisation", "thousands of brief generations", 16, 4,
     "ops add,sub,mul registers 2 population 256 length 2 generations 8192",
     "087b4c74fbe14d039e09cfb48644eb09"},
    {"selection", "large tournaments", 16, 4,
     "ops add,sub,mul registers 2 population 16384 length 4 tournament 768 generations 8",
     "8180bf20df0968ef7b8e3362cdfcc514"},
};

enum { SLICES = 32, LEAST_ROUNDS = 6, USUAL_ROUNDS = 7 };
static const double timing_seconds = 45, profile_seconds = 2.5;

/* Where many threads make a run brief, it is repeated for this long in each round. */
static const double least_turn_seconds = 0.15;

typedef struct {
    Suite *suite;
    const StandardWorkload *workloads;
    lineal_table *tables[STANDARD_WORKLOADS];
    lineal_settings settings[STANDARD_WORKLOADS];
    size_t count;
    int64_t threads[MOST_SUITE_THREADS];
    double least[STANDARD_WORKLOADS][MOST_SUITE_THREADS][SLICES]; /* seconds; 0 until timed */
} Standard;

/* Adds a run to `seconds`, and notes each slice of its generations that was the fastest yet.
 * Generation 0 is left out, since it also times how the kernel hands out memory. */
static lineal_status time_run(Standard *bench, size_t workload, size_t row, double *seconds,
                              lineal_error *error) {
    lineal_settings *settings = &bench->settings[workload];
    settings->threads = bench->threads[row];
    lineal_run *run;
    TRY(lineal_run_create(bench->tables[workload], settings, &run, error));
    const lineal_progress *progress = lineal_run_progress(run);
    const uint64_t generations = howmany((uint64_t)settings->generations, SLICES);
    lineal_status status = lineal_run_advance(run, 1, 0);
    *seconds -= progress->seconds;
    for (size_t slice = 0; !status && !progress->finished && slice < SLICES; slice++) {
        const double before = progress->seconds;
        status = lineal_run_advance(run, generations, 0);
        double *least = &bench->least[workload][row][slice];
        *least = fmin(*least > 0 ? *least : INFINITY, progress->seconds - before);
    }
    *seconds += progress->seconds;
    const StandardWorkload *known = &bench->workloads[workload];
    if (!status && strcmp(lineal_run_digest(run), known->digest) != 0)
        status = FAIL(error, LINEAL_SYSTEM,
                      "the %s workload on %d thread(s) has the digest %s in place of %s, which is "
                      "a fault in this build or in the machine",
                      known->name, (int)settings->threads, lineal_run_digest(run), known->digest);
    lineal_run_destroy(run);
    return status;
}

static lineal_status take_turn(Standard *bench, size_t workload, size_t row, lineal_error *error) {
    const uint64_t start = monotonic_now();
    double seconds = 0, runs = 0;
    do {
        TRY(time_run(bench, workload, row, &seconds, error));
        runs++;
    } while (seconds_since(start) < least_turn_seconds);
    Figure *figure = &bench->suite->figures[workload];
    const Datum *one = figure->data[0];
    datum_add(&figure->data[row][STANDARD_SECONDS], seconds / runs);
    datum_add(&figure->data[row][STANDARD_SPEEDUP], one->samples[one->count - 1] * runs / seconds);
    double quiet = 0;
    for (size_t slice = 0; slice < SLICES; slice++)
        quiet += bench->least[workload][row][slice];
    figure->data[row][STANDARD_QUIET] = (Datum){1, {quiet}};
    return LINEAL_OK;
}

/* Every round visits each workload at each count, so that a slow spell falls on all alike. */
static lineal_status time_rounds(Standard *bench, lineal_error *error) {
    const Suite *suite = bench->suite;
    const uint64_t start = monotonic_now();
    const size_t turns = STANDARD_WORKLOADS * bench->count;
    double done = 0;
    for (size_t turn = 0; turn < MOST_SAMPLES * turns && (done < 1 || turn % turns); turn++) {
        TRY(take_turn(bench, turn % turns / bench->count, turn % bench->count, error));
        const double rounds = (double)(turn + 1) / (double)turns;
        done = suite->repeats ? rounds / (double)suite->repeats
                              : fmin(seconds_since(start) / timing_seconds, rounds / LEAST_ROUNDS);
        TRY(suite_progress(suite, 0.8 * fmin(done, 1)));
    }
    return LINEAL_OK;
}

static lineal_status find_limit(Standard *bench, size_t workload, lineal_error *error) {
    Suite *suite = bench->suite;
    lineal_settings *settings = &bench->settings[workload];
    for (size_t row = 0; row < bench->count; row++)
        settings->threads = MAX(settings->threads, bench->threads[row]);
    const double share = suite->repeats ? fmin((double)suite->repeats / USUAL_ROUNDS, 1) : 1;
    lineal_study *study;
    const lineal_profile *profile;
    const lineal_status status = suite_profile(suite, bench->tables[workload], settings,
                                               share * profile_seconds, &study, &profile, error);
    for (int phase = 0; !status && phase < PHASE_COUNT; phase++)
        if (profile->limiting_phase == profile->phases[phase])
            suite->standard.workloads[workload].limiting_phase = phase_names[phase];
    lineal_study_destroy(study);
    TRY(status);
    const char *limit = suite->standard.workloads[workload].limiting_phase;
    phrase_add(&suite->figures[workload].finding, "The digest is right. Limiting phase on %d: %s.",
               (int)settings->threads, limit ? limit : "cannot tell");
    return suite_progress(suite, 0.8 + 0.2 * (double)(workload + 1) / STANDARD_WORKLOADS);
}

static double score_of(const double seconds[STANDARD_WORKLOADS]) {
    return 100 / geometric_mean(seconds, STANDARD_WORKLOADS);
}

static void add_scores(const Standard *bench) {
    StandardResult *result = &bench->suite->standard;
    Figure *figure =
        suite_figure(bench->suite, "threads", "100 over the geometric mean of the quiet seconds",
                     (Heading[]){{"score"}, {NULL}}, "Score");
    double best[STANDARD_WORKLOADS], typical[STANDARD_WORKLOADS], seconds[STANDARD_WORKLOADS];
    for (size_t row = 0; row < bench->count; row++) {
        for (size_t i = 0; i < STANDARD_WORKLOADS; i++) {
            const Datum *data = bench->suite->figures[i].data[row];
            seconds[i] = *data[STANDARD_QUIET].samples;
            if (!row || seconds[i] < best[i]) {
                best[i] = seconds[i];
                typical[i] = datum_median(&data[STANDARD_SECONDS]).value;
            }
        }
        datum_add(figure_row(figure, (double)bench->threads[row]), score_of(seconds));
        result->score = score_of(best);
        result->noise = result->score / score_of(typical) - 1;
    }
    phrase_add(&figure->finding,
               "The score is %.1f on version %d of the suite, with each workload at its best "
               "thread count.",
               result->score, STANDARD_VERSION);
}

static lineal_status prepare(Standard *bench, size_t workload, lineal_error *error) {
    const StandardWorkload *known = &bench->workloads[workload];
    Suite *suite = bench->suite;
    suite->standard.workloads[workload].name = known->name;
    suite->standard.workloads[workload].digest = known->digest;
    Figure *figure =
        suite_figure(suite, "threads", "seconds for a run",
                     (Heading[]){{"seconds"}, {"speedup", NOT_PLOTTED}, {"quiet seconds"}, {NULL}},
                     PHRASE("%s: %s", known->name, known->description).text);
    figure->shows_interval = true;
    for (size_t row = 0; row < bench->count; row++)
        figure_row(figure, (double)bench->threads[row]);
    bench->settings[workload] = settings_or_defaults(suite->settings);
    TRY(settings_apply(&bench->settings[workload], common, error));
    TRY(settings_apply(&bench->settings[workload], known->settings, error));
    return lineal_table_generate(known->rows, known->features, &bench->tables[workload], error);
}

lineal_status standard_run(Suite *suite, const StandardWorkload workloads[STANDARD_WORKLOADS],
                           lineal_error *error) {
    Standard *bench = calloc(1, sizeof *bench);
    if (!bench)
        return OUT_OF_MEMORY(error);
    bench->suite = suite;
    bench->workloads = workloads;
    suite->standard.score = suite->standard.noise = NAN;
    lineal_status status = suite_thread_counts(suite, bench->threads, &bench->count, error);
    for (size_t i = 0; !status && i < STANDARD_WORKLOADS; i++)
        status = prepare(bench, i, error);
    status = status ? status : time_rounds(bench, error);
    for (size_t i = 0; !status && i < STANDARD_WORKLOADS; i++)
        status = find_limit(bench, i, error);
    if (!status)
        add_scores(bench);
    for (size_t i = 0; i < STANDARD_WORKLOADS; i++)
        lineal_table_destroy(bench->tables[i]);
    free(bench);
    return status;
}

static lineal_status refuse_other_work(const lineal_settings *settings, lineal_error *error) {
    static const char allowed[] = " threads placement pin isa ";
    const lineal_setting_info *info;
    for (size_t index = 0; settings && (info = lineal_setting_at(index)); index++)
        if (setting_given(settings, info->name) &&
            !strstr(allowed, PHRASE(" %s ", info->name).text))
            return FAIL(error, LINEAL_BAD_SETTING,
                        "--%s: the standard suite is fixed, but for --threads, --placement, --pin "
                        "and --isa",
                        info->name);
    return LINEAL_OK;
}

lineal_status bench_standard(Suite *suite, lineal_error *error) {
    TRY(refuse_other_work(suite->settings, error));
    return standard_run(suite, standard, error);
}
