/* How a workload scales with threads: the same work on more of them, more work on more of them, and
 * what limits it at each count. */
#include "measure/figure.h"

#include "base/error.h"
#include "measure/study.h"
#include <math.h>

enum { USUAL_REPEATS = 7, PROJECTED_CORES = 64 };

/* About what a profile needs for a verdict. */
static const double profile_generations = 400;

typedef struct {
    Suite *suite;
    lineal_settings settings, resolved;
    size_t repeats, count;
    int64_t threads[MOST_REPLICAS]; /* the first is 1 */
    Replicas replicas;
} Scaling;

static void show_progress(const Scaling *scaling, int part, size_t done, size_t of) {
    scaling->suite->on_progress(scaling->suite->context, (part + (double)done / (double)of) / 3);
}

static void record_speeds(const Scaling *scaling, Figure *speed, Figure *time) {
    const Replica *at = scaling->replicas.at;
    for (size_t i = 0; i < scaling->count; i++) {
        const lineal_work *work = &at[i].work;
        const double seconds = *at[i].seconds, speedup = *at->seconds / seconds;
        datum_add(&speed->data[i][0], speedup);
        datum_add(&speed->data[i][1], (double)scaling->threads[i]);
        datum_add(&speed->data[i][2], (double)work->executed / seconds * 1e-9);
        datum_add(&speed->data[i][3], (double)work->nominal / seconds * 1e-9);
        datum_add(&time->data[i][0], 100 * speedup / (double)scaling->threads[i]);
        datum_add(&time->data[i][1], 100 * work->wait / accounts_total(work));
        datum_add(&time->data[i][2], 100 * work->serial / seconds);
    }
}

static lineal_status strong(Scaling *scaling, lineal_error *error) {
    Figure *speed =
        suite_figure(scaling->suite, "threads",
                     "times the speed of one thread; G instructions times rows a second",
                     (Heading[]){{"speedup"},
                                 {"ideal", THEORY},
                                 {"executed G/s", NOT_PLOTTED},
                                 {"nominal G/s", NOT_PLOTTED},
                                 {NULL}},
                     "Strong scaling: the same work on more threads");
    Figure *time = suite_figure(scaling->suite, "threads", "percent",
                                (Heading[]){{"efficiency"}, {"waiting"}, {"serial"}, {NULL}},
                                "Where the time goes");
    speed->shows_interval = time->shows_interval = true;
    Replicas *replicas = &scaling->replicas;
    *replicas = (Replicas){scaling->suite->table, &scaling->settings, 1};
    for (size_t i = 0; i < scaling->count; i++) {
        replicas_add(replicas, PHRASE("threads %d", (int)scaling->threads[i]).text);
        figure_row(speed, (double)scaling->threads[i]);
        figure_row(time, (double)scaling->threads[i]);
    }
    for (size_t repeat = 0; repeat < scaling->repeats; repeat++) {
        lineal_status status = replicas_repeat(replicas, error);
        if (status)
            return status;
        record_speeds(scaling, speed, time);
        show_progress(scaling, 0, repeat + 1, scaling->repeats);
    }
    const double serial = datum_median(&time->data[0][2]).value / 100;
    phrase_add(&time->finding,
               "On one thread, %.3g%% of a generation is serial. That alone would hold %d "
               "cores to %.0f times one: a "
               "projection by Amdahl's law, not a measurement.",
               100 * serial, PROJECTED_CORES, 1 / (serial + (1 - serial) / PROJECTED_CORES));
    return LINEAL_OK;
}

/* Populations of different sizes evolve differently, so it is their rates that are compared. */
static lineal_status weak(const Scaling *scaling, lineal_error *error) {
    Figure *figure =
        suite_figure(scaling->suite, "threads", "percent of one thread's rate, for each thread",
                     (Heading[]){{"programs"}, {"executed"}, {"population", NOT_PLOTTED}, {NULL}},
                     "Weak scaling: the population grows with the threads");
    figure->shows_interval = true;
    Replicas replicas = {scaling->suite->table, &scaling->settings, 1};
    for (size_t i = 0; i < scaling->count; i++) {
        figure_row(figure, (double)scaling->threads[i]);
        replicas_add(&replicas,
                     PHRASE("threads %d population %lld", (int)scaling->threads[i],
                            (long long)scaling->resolved.population * scaling->threads[i])
                         .text)
            ->own_result = true;
    }
    for (size_t repeat = 0; repeat < scaling->repeats; repeat++) {
        lineal_status status = replicas_repeat(&replicas, error);
        if (status)
            return status;
        for (size_t i = 0; i < scaling->count; i++) {
            const Replica *one = replicas.at, *many = &replicas.at[i];
            const double percent = 100 * *one->seconds / *many->seconds,
                         threads = (double)scaling->threads[i];
            datum_add(&figure->data[i][0], percent);
            datum_add(&figure->data[i][1], percent * (double)many->work.executed / threads /
                                               (double)MAX(one->work.executed, 1));
            datum_add(&figure->data[i][2],
                      threads * (double)(scaling->resolved.population * scaling->resolved.islands));
        }
        show_progress(scaling, 1, repeat + 1, scaling->repeats);
    }
    return LINEAL_OK;
}

static lineal_status limits(const Scaling *scaling, lineal_error *error) {
    Figure *figure = suite_figure(scaling->suite, "threads",
                                  "percent of the time saved if the phase took half as long",
                                  (Heading[]){{NULL}}, "The limiting phase");
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        figure->headings[figure->columns++].name = phase_names[phase];
    lineal_status status = LINEAL_OK;
    for (size_t i = 0; !status && i < scaling->count; i++) {
        lineal_settings settings = scaling->settings;
        settings.threads = scaling->threads[i];
        const double generation =
            *scaling->replicas.at[i].seconds / (double)(settings.generations + 1);
        const double seconds = fmin(fmax(profile_generations * generation, 1.5), 30) *
                               fmin((double)scaling->repeats / USUAL_REPEATS, 1);
        lineal_study *study;
        const lineal_profile *profile;
        status = lineal_study_create(scaling->suite->table, &settings, NULL, &study, error);
        status = status ? status : lineal_study_profile(study, seconds, NULL, &profile, error);
        Datum *row = figure_row(figure, (double)settings.threads);
        for (int phase = 0; !status && phase < PHASE_COUNT; phase++) {
            double saved = profile->phases[phase]->curve[HALF_SPEED].value;
            if (!isnan(saved))
                datum_add(&row[phase], 100 * saved);
        }
        if (!status)
            phrase_add(&figure->finding, "%sOn %d: %s%s.", i ? " " : "", (int)settings.threads,
                       profile->limiting_phase ? profile->limiting_phase->name : "cannot tell",
                       profile->warning_count ? ", with warnings" : "");
        lineal_study_destroy(study);
        show_progress(scaling, 2, i + 1, scaling->count);
    }
    return status;
}

/* One thread is always the baseline. Unless counts are given, they double up to all CPUs. */
static lineal_status plan(Scaling *scaling, lineal_error *error) {
    const Suite *suite = scaling->suite;
    settings_prefer(&scaling->settings, "generations 40");
    if (scaling->settings.generations == UNLIMITED)
        return FAIL(error, LINEAL_BAD_SETTING, "--generations: this suite needs a number");
    if (suite->thread_counts >= MOST_REPLICAS)
        return FAIL(error, LINEAL_BAD_SETTING, "--threads: at most %d counts", MOST_REPLICAS - 1);
    scaling->settings.threads = AUTO;
    lineal_run *run;
    lineal_status status = lineal_run_create(suite->table, &scaling->settings, &run, error);
    if (status)
        return status;
    const int64_t all = lineal_run_settings(run)->threads;
    scaling->resolved = *lineal_run_settings(run);
    lineal_run_destroy(run);
    scaling->threads[scaling->count++] = 1;
    for (size_t i = 0; i < suite->thread_counts; i++)
        if (suite->threads[i] != 1)
            scaling->threads[scaling->count++] =
                suite->threads[i] == AUTO ? all : suite->threads[i];
    for (int64_t threads = 1; !suite->thread_counts && threads < all;)
        scaling->threads[scaling->count++] = threads = MIN(2 * threads, all);
    return LINEAL_OK;
}

lineal_status bench_scaling(Suite *suite, lineal_error *error) {
    Scaling *scaling = calloc(1, sizeof *scaling);
    if (!scaling)
        return OUT_OF_MEMORY(error);
    scaling->suite = suite;
    scaling->settings = settings_or_defaults(suite->settings);
    scaling->repeats = suite->repeats ? suite->repeats : USUAL_REPEATS;
    lineal_status status = plan(scaling, error);
    status = status ? status : strong(scaling, error);
    status = status ? status : weak(scaling, error);
    status = status ? status : limits(scaling, error);
    free(scaling);
    return status;
}
