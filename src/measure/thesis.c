/* The three experiments on trace caching in Downey's thesis, on both back ends. */
#include "measure/suite.h"

#include "base/error.h"
#include "measure/replica.h"

enum { QUICK_GENERATIONS = 5, QUICK_INSTRUCTIONS = 200 };
enum { QUICK_RUNS = 3, FULL_RUNS = 30, LONG_PROGRAM = 200, MOST_THESIS_POINTS = 20 };

/* Every replica has arenas of its own, so only a few are timed at once. */
enum { REPLICAS_AT_ONCE = 4 };

/* Lengths below the thesis's 10 are there to find where caching breaks even. */
static const uint32_t quick_lengths[] = {4, 6, 10, 15, 20, 30, 50, 100, 150};
static const uint32_t full_lengths[] = {4,  6,  10, 15,  20,  30,  40,  50,  60,
                                        70, 80, 90, 100, 110, 120, 130, 140, 150};
static const uint32_t quick_points[] = {1, 2, 4, 6, 10, 14, 20};

typedef struct {
    Suite *suite;
    lineal_settings settings;
    const char *backend;
    double registers;
    bool quick_generations; /* short programs get more, to be timed as well as long ones */
    double done, total;     /* in instructions timed, for the progress bar */
    Replicas replicas;
} Experiment;

/* Times no caching against these numbers of points. */
static lineal_status time_points(Experiment *experiment, uint32_t length, const uint32_t *points,
                                 size_t count, lineal_error *error) {
    Suite *suite = experiment->suite;
    if (experiment->quick_generations)
        experiment->settings.generations = MAX(QUICK_GENERATIONS, QUICK_INSTRUCTIONS / length);
    experiment->replicas = (Replicas){.table = suite->table,
                                      .settings = &experiment->settings,
                                      .repeats = suite->repeats ? suite->repeats
                                                 : suite->full  ? FULL_RUNS
                                                                : QUICK_RUNS,
                                      .new_seeds = true,
                                      .without_generation_0 = true,
                                      .may_go_on = suite_may_go_on,
                                      .context = suite};
    replicas_add(&experiment->replicas,
                 PHRASE("cache off backend %s length %u", experiment->backend, length).text);
    for (size_t i = 0; i < count; i++)
        replicas_add(
            &experiment->replicas,
            PHRASE("cache %u backend %s length %u", points[i], experiment->backend, length).text);
    lineal_status status = replicas_repeat(&experiment->replicas, error);
    experiment->done += !strcmp(experiment->backend, "scalar") ? length * ((double)count + 1) : 0;
    return status ? status : suite_progress(suite, experiment->done / experiment->total);
}

static const Heading saving_headings[] = {{"time", MEASURED},      {"instructions", MEASURED},
                                          {"1/2-1/2d", THEORY},    {"less r*d/i", THEORY},
                                          {"points", NOT_PLOTTED}, {NULL}};

/* Instructions are counted among varied offspring, which is what the theory describes. */
static void add_savings(Datum *row, const Experiment *experiment, size_t index, uint32_t length,
                        uint32_t points) {
    const Replicas *replicas = &experiment->replicas;
    const lineal_work *work = &replicas->at[index].work;
    for (size_t run = 0; run < replicas->repeats; run++)
        datum_add(&row[0],
                  100 * (1 - replicas->at[index].seconds[run] / replicas->at[0].seconds[run]));
    double sections = points + 1, gross = 0.5 - 0.5 / sections;
    datum_add(&row[1],
              100 * (double)work->varied_saved_by_traces / (double)MAX(work->varied_nominal, 1));
    datum_add(&row[2], 100 * gross);
    datum_add(&row[3],
              points ? MAX(100 * (gross - experiment->registers * sections / length), -100) : 0);
    datum_add(&row[4], points);
}

/* The length from which caching saves time at every longer one. */
static void word_break_even(Figure *figure, double registers) {
    size_t row = figure->rows;
    while (row && datum_median(&figure->data[row - 1][0]).value > 0)
        row--;
    if (row == figure->rows) {
        phrase_add(&figure->finding, "Stored traces do not pay at %.0f instructions",
                   figure->x[row - 1]);
    } else if (!row) {
        phrase_add(&figure->finding, "Stored traces pay even at %.0f instructions", figure->x[0]);
    } else {
        double below = datum_median(&figure->data[row - 1][0]).value,
               above = datum_median(&figure->data[row][0]).value;
        double length =
            figure->x[row - 1] + (figure->x[row] - figure->x[row - 1]) * -below / (above - below);
        phrase_add(&figure->finding, "Stored traces break even at about %.0f instructions (%.1fr)",
                   length, length / registers);
    }
    phrase_add(&figure->finding,
               ". The thesis derives 18r = %.0f, its model worked through gives 8r = %.0f, and it "
               "measured 32 with 2 registers (16r).",
               18 * registers, 8 * registers);
}

static lineal_status vary_length(Experiment *experiment, lineal_error *error) {
    Suite *suite = experiment->suite;
    Figure *times = suite_figure(
        suite, "length", "Milliseconds a generation",
        (Heading[]){{"no caching", MEASURED}, {"caching", MEASURED}, {NULL}},
        PHRASE("Experiment 1, %s: time with and without caching", experiment->backend).text);
    Figure *savings =
        suite_figure(suite, "length", "Saved (%)", saving_headings,
                     PHRASE("Experiment 2, %s: savings against theory", experiment->backend).text);
    for (size_t i = 0; i < (suite->full ? COUNT_OF(full_lengths) : COUNT_OF(quick_lengths)); i++) {
        uint32_t length = (suite->full ? full_lengths : quick_lengths)[i];
        uint32_t points = MAX(best_cache_points(length, experiment->registers, 1), 1);
        TRY(time_points(experiment, length, &points, 1, error));
        Datum *row = figure_row(times, length);
        for (size_t index = 0; index < 2; index++)
            for (size_t run = 0; run < experiment->replicas.repeats; run++)
                datum_add(&row[index], 1e3 * experiment->replicas.at[index].seconds[run] /
                                           (double)experiment->settings.generations);
        add_savings(figure_row(savings, length), experiment, 1, length, points);
    }
    word_break_even(savings, experiment->registers);
    return LINEAL_OK;
}

static size_t list_points(bool full, uint32_t *points) {
    size_t count = full ? MOST_THESIS_POINTS : COUNT_OF(quick_points);
    for (size_t i = 0; i < count; i++)
        points[i] = full ? i + 1 : quick_points[i];
    points[count] = LONG_PROGRAM - 1;
    return count + 1;
}

static lineal_status vary_points(Experiment *experiment, lineal_error *error) {
    Figure *figure = suite_figure(
        experiment->suite, "points", "Saved (%)", saving_headings,
        PHRASE("Experiment 3, %s: cache points at length %d", experiment->backend, LONG_PROGRAM)
            .text);
    figure->columns--;
    figure->unplotted_rows = 1;
    uint32_t points[MOST_THESIS_POINTS + 1];
    size_t count = list_points(experiment->suite->full, points), best = 0;
    for (size_t first = 0; first < count; first += REPLICAS_AT_ONCE) {
        size_t batch = MIN(REPLICAS_AT_ONCE, count - first);
        TRY(time_points(experiment, LONG_PROGRAM, points + first, batch, error));
        if (!first)
            add_savings(figure_row(figure, 0), experiment, 0, LONG_PROGRAM, 0);
        for (size_t index = 0; index < batch; index++)
            add_savings(figure_row(figure, points[first + index]), experiment, index + 1,
                        LONG_PROGRAM, points[first + index]);
    }
    for (size_t row = 1; row < figure->rows; row++)
        if (datum_median(&figure->data[row][0]).value > datum_median(&figure->data[best][0]).value)
            best = row;
    phrase_add(
        &figure->finding,
        "The best number of points is %.0f, which saves %.0f%% of the time; with k = 1 the model "
        "picks %u. Complete caching, the last row, saves %.0f%%.",
        figure->x[best], datum_median(&figure->data[best][0]).value,
        best_cache_points(LONG_PROGRAM, experiment->registers, 1),
        datum_median(&figure->data[figure->rows - 1][0]).value);
    return LINEAL_OK;
}

static lineal_status run_experiments(Experiment *experiment, lineal_error *error) {
    static const char *const backends[] = {"scalar", "vector"};
    bool full = experiment->suite->full;
    uint32_t points[MOST_THESIS_POINTS + 1];
    size_t count = list_points(full, points), timed = count + howmany(count, REPLICAS_AT_ONCE);
    experiment->total = LONG_PROGRAM * (double)timed;
    for (size_t i = 0; i < (full ? COUNT_OF(full_lengths) : COUNT_OF(quick_lengths)); i++)
        experiment->total += 2 * (full ? full_lengths : quick_lengths)[i];
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        experiment->backend = backends[i];
        TRY(vary_length(experiment, error));
        TRY(vary_points(experiment, error));
    }
    return LINEAL_OK;
}

/* As in the thesis, a table of more classes is cut to its first two. */
lineal_status bench_thesis(Suite *suite, lineal_error *error) {
    Experiment experiment = {.suite = suite, .settings = settings_or_defaults(suite->settings)};
    lineal_settings *settings = &experiment.settings;
    settings_prefer(settings, "preset thesis registers 2 skip-introns off memo off threads 1");
    experiment.quick_generations = !suite->full && !setting_given(settings, "generations");
    settings_prefer(settings, "generations 400");
    experiment.registers = (double)MAX(settings->registers, 1);
    if (settings->generations < 1)
        return FAIL(error, LINEAL_BAD_SETTING, "--generations: this suite needs a number from 1");

    const lineal_table *whole = suite->table;
    lineal_table *two_classes = NULL;
    if (whole->classes > 2)
        TRY(table_first_classes(whole, 2, &two_classes, error));
    suite->table = two_classes ? two_classes : whole;
    const lineal_status status = run_experiments(&experiment, error);
    if (!status)
        phrase_add(&suite->figures->finding,
                   "On %zu rows%s; medians of %zu runs of %s%d generations.", suite->table->rows,
                   two_classes ? " of the first two classes" : "", experiment.replicas.repeats,
                   experiment.quick_generations ? "at least " : "", (int)settings->generations);
    suite->table = whole;
    lineal_table_destroy(two_classes);
    return status;
}
