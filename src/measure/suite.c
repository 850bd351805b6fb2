/* What the benchmark suites share: progress, stopping, thread counts, profiles and figures. */
#include "measure/suite.h"

#include "base/common.h"
#include "base/error.h"
#include "base/text.h"
#include "settings/settings.h"

bool suite_may_go_on(void *suite) {
    const atomic_bool *cancelled = ((const Suite *)suite)->cancelled;
    return !cancelled || !*cancelled;
}

lineal_status suite_progress(const Suite *suite, double done) {
    suite->on_progress(suite->context, done);
    return suite_may_go_on((void *)suite) ? LINEAL_OK : LINEAL_INTERRUPTED;
}

lineal_status suite_thread_counts(const Suite *suite, int64_t threads[MOST_SUITE_THREADS],
                                  size_t *count, lineal_error *error) {
    if (suite->thread_counts >= MOST_SUITE_THREADS)
        return FAIL(error, LINEAL_BAD_SETTING, "--threads: at most %d counts",
                    MOST_SUITE_THREADS - 1);
    const int64_t all = (int64_t)suite->machine->worker_count;
    size_t listed = 0;
    threads[listed++] = 1;
    for (size_t i = 0; i < suite->thread_counts; i++) {
        threads[listed] = suite->threads[i] == AUTO ? all : suite->threads[i];
        listed += threads[listed] != 1;
    }
    for (int64_t next = 1; !suite->thread_counts && next < all;)
        threads[listed++] = next = MIN(2 * next, all);
    *count = listed;
    return LINEAL_OK;
}

void suite_warn(Suite *suite, Phrase warning) {
    if (suite->warning_count < MOST_SUITE_WARNINGS)
        suite->warnings[suite->warning_count++] = warning;
}

bool suite_has_cpus(const lineal_machine *machine, int64_t threads) {
    return threads <= machine->cpus &&
           !(machine->cpu_quota > 0 && machine->cpu_quota < (double)threads);
}

static Phrase describe_shortage(const lineal_machine *machine, int64_t threads) {
    if (threads > machine->cpus)
        return PHRASE("Oversubscribed: %d threads take turns on %u CPU%s, so their figures show "
                      "the cost of sharing, and not what as many CPUs would give.",
                      (int)threads, machine->cpus, plural(machine->cpus));
    return PHRASE("A quota of %.3g CPUs throttles %d thread%s, so the figures are not those of as "
                  "many CPUs.",
                  machine->cpu_quota, (int)threads, plural((size_t)threads));
}

lineal_status suite_run(Suite *suite, lineal_status (*run)(Suite *, lineal_error *),
                        lineal_error *error) {
    const lineal_machine *machine = suite->machine;
    for (size_t i = 0; i < MAX(suite->thread_counts, 1); i++) {
        const int64_t given = suite->thread_counts ? suite->threads[i] : AUTO,
                      threads = given == AUTO ? (int64_t)machine->worker_count : given;
        if (!suite_has_cpus(machine, threads))
            suite_warn(suite, describe_shortage(machine, threads));
    }
    const bool has_cpus = !suite->warning_count; /* or else its own threads compete */
    Scheduled scheduled = {0}, before = scheduled_so_far();
    const lineal_status status = run(suite, error);
    scheduled_add_since(&scheduled, &before);
    if (has_cpus && !suite->checked_competition)
        suite_check_competition(suite, scheduled, 0);
    return status;
}

void suite_check_competition(Suite *suite, Scheduled scheduled, int64_t threads) {
    suite->checked_competition = true;
    const Phrase where =
        threads ? PHRASE(" on %d thread%s", (int)threads, plural((size_t)threads)) : (Phrase){""};
    const bool found = cpu_granted(scheduled) < least_cpu_granted;
    suite->found_competition |= found;
    if (found)
        suite_warn(
            suite,
            PHRASE("Other processes compete for the CPUs:%s the benchmark ran for only %.0f%% "
                   "of the time that it had work, so its figures are not those of a quiet machine.",
                   where.text, 100 * cpu_granted(scheduled)));
}

static bool study_may_go_on(void *suite, double seconds) {
    (void)seconds;
    return suite_may_go_on(suite);
}

lineal_status suite_profile(Suite *suite, const lineal_table *table,
                            const lineal_settings *settings, double seconds, lineal_study **study,
                            const lineal_profile **profile, lineal_error *error) {
    TRY(lineal_study_create(table, settings, NULL, study, error));
    lineal_study_watch(*study, study_may_go_on, suite);
    return lineal_study_profile(*study, seconds, NULL, profile, error);
}

Figure *suite_figure(Suite *suite, const char *x_label, const char *y_label,
                     const Heading *headings, const char *title) {
    Figure *figure = &suite->figures[suite->count++];
    figure->title = PHRASE("%s", title);
    figure->x_label = x_label;
    figure->y_label = y_label;
    for (; headings->name; headings++)
        figure->headings[figure->columns++] = *headings;
    return figure;
}

Datum *figure_row(Figure *figure, double x) {
    figure->x[figure->rows] = x;
    return figure->data[figure->rows++];
}

void datum_add(Datum *datum, double sample) {
    if (datum->count < MOST_SAMPLES)
        datum->samples[datum->count++] = sample;
}

lineal_estimate datum_median(const Datum *datum) {
    Datum sorted = *datum;
    return median_of(sorted.samples, sorted.count);
}
