/* What the benchmark suites share: progress, stopping, thread counts and profiles. */
#include "measure/suite.h"

#include "base/common.h"
#include "base/error.h"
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
    lineal_machine *machine;
    TRY(lineal_machine_describe(NULL, &machine, error));
    const int64_t all = (int64_t)machine->worker_count;
    lineal_machine_destroy(machine);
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
