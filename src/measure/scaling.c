/* How a workload scales with threads: the same work on more of them, more work on more of them, and
 * what limits it at each count. */
#include "measure/suite.h"

#include "base/error.h"
#include "base/text.h"
#include "measure/study.h"
#include <math.h>

enum { USUAL_REPEATS = 7 };

/* Unless --repeats is given, strong scaling goes on until every speedup's interval is this narrow,
 * as a share of the speedup, or until the time is up. */
static const double wanted_width = 0.03, most_seconds = 40;

/* About what a profile needs for a verdict. */
static const double profile_generations = 400;

typedef struct {
    Suite *suite;
    lineal_settings settings, resolved;
    size_t repeats, count;
    int64_t threads[MOST_SUITE_THREADS]; /* the first is 1 */
    Replicas replicas;
    Scheduled scheduled[MOST_SUITE_THREADS]; /* over all runs of strong scaling */
    Figure losses;                           /* joins the suite last */
} Scaling;

_Static_assert((int)MOST_SUITE_THREADS <= (int)MOST_REPLICAS, "each count has a replica");

static lineal_status show_progress(const Scaling *scaling, int part, double done) {
    return suite_progress(scaling->suite, (part + fmin(done, 1)) / 3);
}

/* The loss comes from the wall clock, and its causes from the workers' own clocks and counts. What
 * those do not cover is unexplained. */
static void record_losses(Datum *row, const Replica *one, const Replica *many, double threads) {
    const lineal_work *alone = &one->work, *work = &many->work;
    const double whole = threads * *many->seconds, serial = (threads - 1) * work->serial;
    const double longer = accounts_total(work) - work->wait - (accounts_total(alone) - alone->wait);
    const double extra = seconds_of_extra_work(work, alone);
    const double lost = whole - *one->seconds, waiting = work->wait - alone->wait;
    /* A worker without a CPU seems slow by its own clock, and can hold up all the others. */
    const double idle = fmax(waiting - serial, 0), slow = fmax(longer - extra, 0);
    const double no_cpu = fmin(fmax(threads * many->scheduled.queued - one->scheduled.queued, 0),
                               idle + slow),
                 moved = no_cpu > 0 ? no_cpu / (idle + slow) : 0;
    const double seconds[] = {
        lost,   waiting - serial - moved * idle, serial, extra, longer - extra - moved * slow,
        no_cpu, lost - waiting - longer};
    for (size_t column = 0; column < COUNT_OF(seconds); column++)
        datum_add(&row[column], 100 * seconds[column] / whole);
}

static double widest_interval(const Figure *speed) {
    double widest = 0;
    for (size_t row = 0; row < speed->rows; row++) {
        const lineal_estimate speedup = datum_median(speed->data[row]);
        widest = fmax(widest, (speedup.high - speedup.low) / speedup.value);
    }
    return widest;
}

static void record_speeds(Scaling *scaling, Figure *speed, Figure *time) {
    const Replica *at = scaling->replicas.at;
    for (size_t i = 0; i < scaling->count; i++) {
        const lineal_work *work = &at[i].work;
        const double seconds = *at[i].seconds, speedup = *at->seconds / seconds;
        datum_add(&speed->data[i][0], speedup);
        datum_add(&speed->data[i][1], (double)scaling->threads[i]);
        datum_add(&speed->data[i][2], (double)work->executed / seconds * 1e-9);
        datum_add(&speed->data[i][3], (double)work->nominal / seconds * 1e-9);
        datum_add(&speed->data[i][4], seconds);
        scaling->scheduled[i].running += at[i].scheduled.running;
        scaling->scheduled[i].queued += at[i].scheduled.queued;
        record_losses(scaling->losses.data[i], at, &at[i], (double)scaling->threads[i]);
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
                                 {"seconds", NOT_PLOTTED},
                                 {NULL}},
                     "Strong scaling: the same work on more threads");
    Figure *time = suite_figure(scaling->suite, "threads", "percent",
                                (Heading[]){{"efficiency"}, {"waiting"}, {"serial"}, {NULL}},
                                "Where the time goes");
    speed->shows_interval = time->shows_interval = true;
    Replicas *replicas = &scaling->replicas;
    *replicas = (Replicas){
        scaling->suite->table,     &scaling->settings,           1,
        .watches_scheduler = true, .may_go_on = suite_may_go_on, .context = scaling->suite};
    for (size_t i = 0; i < scaling->count; i++) {
        replicas_add(replicas, PHRASE("threads %d", (int)scaling->threads[i]).text);
        figure_row(speed, (double)scaling->threads[i]);
        figure_row(time, (double)scaling->threads[i]);
        figure_row(&scaling->losses, (double)scaling->threads[i]);
    }
    const uint64_t start = monotonic_now();
    size_t repeats = 0;
    for (bool enough = false; !enough;) {
        TRY(replicas_repeat(replicas, error));
        record_speeds(scaling, speed, time);
        repeats++;
        const double share = scaling->suite->repeats ? 1
                                                     : fmax(seconds_since(start) / most_seconds,
                                                            (double)repeats / MOST_SAMPLES);
        TRY(show_progress(scaling, 0, fmin(share, (double)repeats / (double)scaling->repeats)));
        enough =
            repeats >= scaling->repeats && (share >= 1 || widest_interval(speed) <= wanted_width);
    }
    for (size_t i = 0; i < scaling->count; i++)
        if (suite_has_cpus(scaling->suite->machine, scaling->threads[i]))
            suite_check_competition(scaling->suite, scaling->scheduled[i], scaling->threads[i]);
    phrase_add(&speed->finding, "Medians of %zu run%s at each count.", repeats, plural(repeats));
    return LINEAL_OK;
}

/* Medians of the causes would not add up, so each is its mean over the middle runs by loss. */
static void keep_middle_runs(Datum *row, size_t columns) {
    Datum sorted = *row;
    const size_t count = row->count, outer = 2 * count / 5;
    if (!count)
        return;
    median_of(sorted.samples, count);
    for (Datum *cause = row + 1; cause < row + columns; cause++) {
        double sum = 0, runs = 0;
        for (size_t run = 0; run < count; run++) {
            const bool middle = row->samples[run] >= sorted.samples[outer] &&
                                row->samples[run] <= sorted.samples[count - 1 - outer];
            sum += middle ? cause->samples[run] : 0;
            runs += middle;
        }
        *cause = (Datum){1, {sum / runs}};
    }
}

/* Programs read the figures by their places, so this one comes after the others. */
static void add_losses(const Scaling *scaling) {
    Figure *figure = suite_figure(scaling->suite, "threads", "percent of the time of all threads",
                                  (Heading[]){{"lost"},
                                              {"waiting"},
                                              {"serial work"},
                                              {"extra work"},
                                              {"slower code"},
                                              {"no CPU"},
                                              {"unexplained"},
                                              {NULL}},
                                  "Why efficiency is lost");
    figure->shows_interval = true;
    for (size_t row = 0; row < scaling->losses.rows; row++) {
        Datum *data = figure_row(figure, scaling->losses.x[row]);
        keep_middle_runs(memcpy(data, scaling->losses.data[row], sizeof *figure->data),
                         figure->columns);
    }
    figure->finding =
        PHRASE("Waiting is for slower workers, and serial work is waiting while one works alone. "
               "Extra work is instructions that one thread would not run. Slower code is the same "
               "work taking longer, as when cores share caches, memory or a clock. No CPU is what "
               "was lost while workers were ready, but other threads or processes had the CPUs.");
}

/* Populations of different sizes evolve differently, so it is their rates that are compared. */
static lineal_status weak(const Scaling *scaling, lineal_error *error) {
    Figure *figure =
        suite_figure(scaling->suite, "threads", "percent of one thread's rate, for each thread",
                     (Heading[]){{"programs"}, {"executed"}, {"population", NOT_PLOTTED}, {NULL}},
                     "Weak scaling: the population grows with the threads");
    figure->shows_interval = true;
    Replicas replicas = {scaling->suite->table, &scaling->settings, 1, .may_go_on = suite_may_go_on,
                         .context = scaling->suite};
    for (size_t i = 0; i < scaling->count; i++) {
        figure_row(figure, (double)scaling->threads[i]);
        replicas_add(&replicas,
                     PHRASE("threads %d population %lld", (int)scaling->threads[i],
                            (long long)scaling->resolved.population * scaling->threads[i])
                         .text)
            ->own_result = true;
    }
    for (size_t repeat = 0; repeat < scaling->repeats; repeat++) {
        TRY(replicas_repeat(&replicas, error));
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
        TRY(show_progress(scaling, 1, (double)(repeat + 1) / (double)scaling->repeats));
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
        status = suite_profile(scaling->suite, scaling->suite->table, &settings, seconds, &study,
                               &profile, error);
        Datum *row = figure_row(figure, (double)settings.threads);
        for (int phase = 0; !status && phase < PHASE_COUNT; phase++) {
            double saved = profile->phases[phase]->curve[HALF_SPEED].value;
            if (!isnan(saved))
                datum_add(&row[phase], 100 * saved);
        }
        if (!status)
            scaling->suite->on_profile(scaling->suite->context, profile);
        if (!status)
            phrase_add(&figure->finding, "%sOn %d: %s%s.", i ? " " : "", (int)settings.threads,
                       profile->limiting_phase ? profile->limiting_phase->name : "cannot tell",
                       profile->warning_count ? " (see the warnings)" : "");
        lineal_study_destroy(study);
        status =
            status ? status : show_progress(scaling, 2, (double)(i + 1) / (double)scaling->count);
    }
    return status;
}

lineal_settings scaling_settings(const lineal_settings *given) {
    lineal_settings settings = settings_or_defaults(given);
    settings_prefer(&settings, "generations 40");
    return settings;
}

static lineal_status plan(Scaling *scaling, lineal_error *error) {
    const Suite *suite = scaling->suite;
    if (scaling->settings.generations == UNLIMITED)
        return FAIL(error, LINEAL_BAD_SETTING, "--generations: this suite needs a number");
    scaling->settings.threads = AUTO;
    lineal_run *run;
    TRY(lineal_run_create(suite->table, &scaling->settings, &run, error));
    scaling->resolved = *lineal_run_settings(run);
    lineal_run_destroy(run);
    return suite_thread_counts(suite, scaling->threads, &scaling->count, error);
}

lineal_status bench_scaling(Suite *suite, lineal_error *error) {
    Scaling *scaling = calloc(1, sizeof *scaling);
    if (!scaling)
        return OUT_OF_MEMORY(error);
    scaling->suite = suite;
    scaling->settings = scaling_settings(suite->settings);
    scaling->repeats = suite->repeats ? suite->repeats : USUAL_REPEATS;
    lineal_status status = plan(scaling, error);
    status = status ? status : strong(scaling, error);
    status = status ? status : weak(scaling, error);
    status = status ? status : limits(scaling, error);
    add_losses(scaling);
    free(scaling);
    return status;
}
