/* A benchmark suite: what it is asked for, and the figures that it returns. */
#pragma once

#include "base/phrase.h"
#include "measure/scheduling.h"
#include "measure/statistics.h"
#include <stdatomic.h>

enum { MOST_COLUMNS = 8, MOST_ROWS = 32, MOST_SAMPLES = 100 };

typedef enum { MEASURED, THEORY, NOT_PLOTTED } ColumnStyle;

typedef struct {
    size_t count;
    double samples[MOST_SAMPLES];
} Datum;

typedef struct {
    const char *name;
    ColumnStyle style;
} Heading;

/* Measurements in one form that becomes a table, JSON and a chart. */
typedef struct {
    Phrase title, finding;
    const char *x_label, *y_label;
    bool x_is_bytes;
    bool shows_interval; /* of its first column, on a terminal */
    size_t columns, rows;
    size_t unplotted_rows; /* at the end; they would stretch the chart too far */
    Heading headings[MOST_COLUMNS];
    double x[MOST_ROWS];
    const char *row_names[MOST_ROWS]; /* NULL, unless rows have names in place of numbers */
    Datum data[MOST_ROWS][MOST_COLUMNS];
} Figure;

/* Starts a row, and returns its data. */
Datum *figure_row(Figure *figure, double x);

void datum_add(Datum *datum, double sample);
lineal_estimate datum_median(const Datum *datum);

enum { MOST_FIGURES = 8, MOST_SUITE_THREADS = 24, MOST_SUITE_WARNINGS = 64 };
enum { STANDARD_VERSION = 2, STANDARD_WORKLOADS = 5 };

/* The columns of a workload's figure. */
enum { STANDARD_SECONDS, STANDARD_SPEEDUP, STANDARD_QUIET };

/* What the standard suite finds besides its figures, which are one for each workload and then one
 * of scores. */
typedef struct {
    double score; /* NaN unless the suite ran to its end */
    double noise; /* the share by which typical runs were longer than the score's quiet ones */
    struct {
        const char *name, *digest;
        const char *limiting_phase; /* on the most threads; NULL if the profile cannot tell */
    } workloads[STANDARD_WORKLOADS];
} StandardResult;

typedef struct {
    const lineal_table *table;
    const lineal_settings *settings;
    const lineal_machine *machine; /* under the default settings */
    size_t repeats;                /* 0 for the suite's own number */
    bool full;
    const int64_t *threads; /* counts to study */
    size_t thread_counts;   /* 0 for the suite's own */
    void (*on_progress)(void *context, double done);
    /* Is given each profile whose curves the suite shows, to word its warnings. */
    void (*on_profile)(void *context, const lineal_profile *profile);
    void *context;
    const atomic_bool
        *cancelled; /* once set, the suite returns what it has as LINEAL_INTERRUPTED */

    size_t count;
    Figure figures[MOST_FIGURES];
    StandardResult standard;
    size_t warning_count;
    Phrase warnings[MOST_SUITE_WARNINGS];
    bool checked_competition; /* for each thread count, so that the whole needs no check */
    bool found_competition;
} Suite;

/* Shows the progress. Returns LINEAL_INTERRUPTED, with no message, if the suite must stop. */
lineal_status suite_progress(const Suite *suite, double done);

/* For replicas and studies, with the suite as their context. */
bool suite_may_go_on(void *suite);

/* One thread, and then the counts that were given, or else doubles up to all CPUs. */
lineal_status suite_thread_counts(const Suite *suite, int64_t threads[MOST_SUITE_THREADS],
                                  size_t *count, lineal_error *error);

/* Keeps a reason to doubt the figures. */
void suite_warn(Suite *suite, Phrase warning);

/* Whether that many threads can have a whole CPU each. */
bool suite_has_cpus(const lineal_machine *machine, int64_t threads);

/* Runs a suite, and warns of thread counts that lack CPUs and of other processes that took them. */
lineal_status suite_run(Suite *suite, lineal_status (*run)(Suite *, lineal_error *),
                        lineal_error *error);

/* Warns if threads that had a CPU each were kept from them. `threads` is 0 for the whole suite. */
void suite_check_competition(Suite *suite, Scheduled scheduled, int64_t threads);

/* Profiles a workload. The caller destroys the study, which owns the profile. */
lineal_status suite_profile(Suite *suite, const lineal_table *table,
                            const lineal_settings *settings, double seconds, lineal_study **study,
                            const lineal_profile **profile, lineal_error *error);

/* `headings` ends with a NULL name. */
Figure *suite_figure(Suite *suite, const char *x_label, const char *y_label,
                     const Heading *headings, const char *title);

/* Those that the scaling suite runs under. */
lineal_settings scaling_settings(const lineal_settings *given);

lineal_status bench_standard(Suite *suite, lineal_error *error);
lineal_status bench_scaling(Suite *suite, lineal_error *error);
lineal_status bench_kernels(Suite *suite, lineal_error *error);
lineal_status bench_thesis(Suite *suite, lineal_error *error);
lineal_status bench_memory(Suite *suite, lineal_error *error);
lineal_status bench_lifetimes(Suite *suite, lineal_error *error);
