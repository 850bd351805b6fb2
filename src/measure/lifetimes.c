/* How long snapshots live and how long their chains are in a real run, beside two synthetic loads.
 */
#include "measure/suite.h"

#include "base/error.h"
#include "measure/churn.h"
#include "measure/replica.h"
#include <math.h>

/* Counts of what was alive, summed over the generations after the first few. */
typedef struct {
    double by_age[AGES], alive;
    double by_length[CHAIN_LENGTHS], chains, links;
    double generations;
    double peak; /* snapshots in the arenas, for each program and cache point */
} Census;

/* Of all islands. */
static uint32_t programs_in(const lineal_run *run) {
    return (uint32_t)(lineal_run_settings(run)->population * lineal_run_settings(run)->islands);
}

static void take_census(Census *census, lineal_run *run) {
    const Engine *engine = run_engine(run);
    const uint64_t now = engine_stamp(engine);
    census->generations++;
    for (uint32_t index = 0; index < pool_size(run_pool(run)); index++) {
        const Arena *arena = engine_arena(engine, index);
        for (const Snapshot *snapshot = arena->snapshots; snapshot < arena->snapshots + arena->used;
             snapshot++) {
            census->alive += snapshot->stamp == now;
            if (snapshot->stamp == now && now - snapshot->born < AGES)
                census->by_age[now - snapshot->born]++;
        }
    }
    for (uint32_t slot = 0; slot < programs_in(run); slot++) {
        size_t length = 0;
        for (const Snapshot *snapshot = engine_trace(engine, slot)->last; snapshot;
             snapshot = snapshot->earlier)
            length++;
        census->chains += length > 0;
        census->links += (double)length;
        if (length && length <= CHAIN_LENGTHS)
            census->by_length[length - 1]++;
    }
}

static lineal_status watch_run(Census *census, Suite *suite, lineal_error *error) {
    lineal_settings settings = settings_or_defaults(suite->settings);
    settings_prefer(&settings, "preset thesis length 200 cache 6");
    settings_prefer(&settings, suite->full ? "generations 4000" : "generations 400");
    if (settings.cache < 1 || settings.generations < (int64_t)2 * AGES)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "this suite needs --cache N, and --generations of %d or more", 2 * AGES);
    lineal_run *run;
    lineal_status status = lineal_run_create(suite->table, &settings, &run, error);
    while (!status && !lineal_run_progress(run)->finished) {
        lineal_run_advance(run, 1, 0);
        if (lineal_run_progress(run)->generation >= AGES)
            take_census(census, run);
        status = suite_progress(suite, (double)lineal_run_progress(run)->generation /
                                           (double)settings.generations);
    }
    for (uint32_t index = 0; !status && index < pool_size(run_pool(run)); index++)
        census->peak += (double)engine_arena(run_engine(run), index)->used / programs_in(run) /
                        (double)settings.cache;
    lineal_run_destroy(run);
    if (!status && (census->by_age[0] < census->generations || census->alive <= census->by_age[0]))
        return FAIL(error, LINEAL_BAD_SETTING,
                    "the run kept too few snapshots to study; see --length and --cache-memory");
    return status;
}

/* The largest gap between two columns, or between their running sums. */
static double largest_gap(const Figure *figure, size_t a, size_t b, bool cumulative) {
    double gap = 0, largest = 0;
    for (size_t row = 0; row < figure->rows; row++) {
        gap = (cumulative ? gap : 0) + figure->data[row][a].samples[0] -
              figure->data[row][b].samples[0];
        largest = fmax(largest, fabs(gap));
    }
    return largest;
}

static const char *likeness(double gap) {
    return gap < 5 ? "closely" : gap < 15 ? "only roughly" : "poorly";
}

static const Heading headings[] = {
    {"real run", MEASURED}, {"synthetic", MEASURED}, {"closed form", THEORY}, {NULL}};

/* The model gets the run's number of objects and, through its steps a generation, its mean
 * lifetime. */
static bool compare_lifetimes(Suite *suite, const Census *census, size_t objects, size_t steps) {
    Churn churn;
    if (!churn_simulate(&churn, objects, 1, steps))
        return false;
    Figure *figure = suite_figure(suite, "generations", "Snapshots that live this long (%)",
                                  headings, "Lifetimes: a real run against uniform victims");
    for (size_t age = 0; age < AGES; age++) {
        Datum *row = figure_row(figure, (double)age);
        datum_add(&row[0], 100 * census->by_age[age] / census->by_age[0]);
        datum_add(&row[1], 100 * churn.survival[age]);
        datum_add(&row[2], 100 * pow(1 - 1 / (double)objects, (double)(age * steps)));
    }
    const double *alive = census->by_age;
    phrase_add(&figure->finding,
               "Among %zu objects the synthetic mean lifetime is %.0f steps, at %.0f ns a step, "
               "and it follows its closed form to %.1f points. It resembles the run %s: they "
               "differ by up to %.1f points. In "
               "the model the chance of dying is the same at every age; in the run it is %.0f%% "
               "for a new snapshot and %.0f%% at age %d. The arenas peaked at %.2f snapshots for "
               "each program and point.",
               objects, churn.mean_lifetime, churn.nanoseconds, largest_gap(figure, 1, 2, false),
               likeness(largest_gap(figure, 0, 1, false)), largest_gap(figure, 0, 1, false),
               100 * (1 - alive[1] / alive[0]),
               100 * (1 - alive[AGES - 1] / fmax(alive[AGES - 2], 1)), AGES - 2, census->peak);
    return true;
}

/* The model's p gives it the run's mean length. */
static bool compare_chains(Suite *suite, const Census *census, size_t objects, size_t steps) {
    double p = census->chains / census->links;
    Churn churn;
    if (!churn_simulate(&churn, objects, p, steps))
        return false;
    Figure *figure = suite_figure(suite, "length", "Chains of this length (%)", headings,
                                  "Chains of snapshots: a real run against linked lists");
    for (size_t length = 1; length <= CHAIN_LENGTHS; length++) {
        Datum *row = figure_row(figure, (double)length);
        datum_add(&row[0], 100 * census->by_length[length - 1] / census->chains);
        datum_add(&row[1], 100 * churn.chains[length - 1]);
        datum_add(&row[2], 100 * p * pow(1 - p, (double)length - 1));
    }
    phrase_add(&figure->finding,
               "With p = %.3f the synthetic lists follow p(1-p)^(k-1) to %.1f points. They "
               "resemble the run "
               "%s: the cumulative shares differ by up to %.1f points. Real chains have at most "
               "one snapshot for each cache point, share their heads, and die from the tail.",
               p, largest_gap(figure, 1, 2, true), likeness(largest_gap(figure, 0, 1, true)),
               largest_gap(figure, 0, 1, true));
    return true;
}

lineal_status bench_lifetimes(Suite *suite, lineal_error *error) {
    Census census = {0};
    TRY(watch_run(&census, suite, error));
    size_t objects = (size_t)fmax(round(census.alive / census.generations), 2);
    double steps = log(1 - census.by_age[0] / census.alive) / log(1 - 1 / (double)objects);
    size_t whole_steps = (size_t)fmax(round(steps), 1);
    if (!compare_lifetimes(suite, &census, objects, whole_steps) ||
        !compare_chains(suite, &census, objects, whole_steps))
        return OUT_OF_MEMORY(error);
    return LINEAL_OK;
}
