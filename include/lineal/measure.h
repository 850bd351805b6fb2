/* Experiments on a workload: which phase limits its wall time, and which settings are fastest. They
 * time replicas of the run against each other, so they want an otherwise idle machine. */
#ifndef LINEAL_MEASURE_H
#define LINEAL_MEASURE_H

#include "checkpoint.h"

typedef struct lineal_study lineal_study;

/* `table` must outlive the study, and so must `start`, which is NULL to begin at generation 0. A
 * run that ends within an experiment starts again; "time-limit" only lifts the generation limit.
 * Fails as lineal_run_resume does, and with LINEAL_BAD_SETTING for a NULL table, settings with
 * ranks, or a run that is already finished. */
LINEAL_API lineal_status lineal_study_create(const lineal_table *table,
                                             const lineal_settings *settings,
                                             const lineal_checkpoint *start, lineal_study **study,
                                             lineal_error *error);
LINEAL_API void lineal_study_destroy(lineal_study *study);

/* Is called between timings with the seconds spent since its last call. If it returns false, the
 * experiment ends with LINEAL_INTERRUPTED, and still gives what it has measured. */
typedef bool lineal_study_callback(void *context, double seconds);
LINEAL_API void lineal_study_watch(lineal_study *study, lineal_study_callback *callback,
                                   void *context);

/* A value with its 95% interval. All three are NaN if there were too few samples. */
typedef struct lineal_estimate {
    double value, low, high;
    size_t samples;
} lineal_estimate;

/* ---- The causal profile. A saving is a share of the wall time, 1 - after / before. ---- */

enum { LINEAL_SPEEDUPS = 10 }; /* 0, 10, ... 90% */

/* A phase of a generation, or a part of one. docs/profiling.md says what each holds. */
typedef struct lineal_phase {
    const char *name;
    const struct lineal_phase *parent; /* of a part; NULL for a phase */
    double cpu_share;                  /* of the time that workers had work, its parts included */
    lineal_estimate curve[LINEAL_SPEEDUPS]; /* the saving if it took 0, 10, ... 90% less time */
} lineal_phase;

/* What a change does to the model's score (lineal_score) on a fifth of the rows, in runs that did
 * not see those. Each seed holds out other rows, as lineal_table_split does. */
typedef struct lineal_held_out {
    double before, after;   /* the means, without the change and with it */
    lineal_estimate change; /* `samples` counts the seeds: 0 if none, and an interval needs 2 */
    int64_t generation;     /* at which the runs were scored; -1 if they ran to their end */
} lineal_held_out;

/* One setting that was changed, and timed against the run as it is. */
typedef struct lineal_advice {
    const char *name, *value; /* as lineal_settings_set takes them */
    bool changes_result;
    bool helps; /* it clearly saves time */
    /* Over the whole run. If the timing ended before that, later generations are taken to be like
     * the last ones, and the interval is widened. */
    lineal_estimate saving;
    int64_t last_generation; /* that was timed */
    double loss_ratio; /* the lowest search loss until then, over that of the run; may be NaN */
    lineal_held_out held_out; /* measured if it helps and changes the result */
} lineal_advice;

/* A prediction beside the truth. A phase is really made slower, and the profiler then predicts what
 * undoing that would save. */
typedef struct lineal_verification {
    /* A phase's, or that of a step which is added to each generation: "serial" is done by one
     * worker while the others wait, and "overlap" by the others while that one is busy. */
    const char *name;
    unsigned threads;
    const char *slower;  /* the settings that slow the phase, as "name value ..."; may be empty */
    unsigned redundancy; /* how often the phase's work was done again for nothing */
    lineal_estimate speedup;   /* of the phase */
    double naive;              /* its share of the CPU time, times that speedup */
    lineal_estimate predicted; /* from delays in the slower variant alone */
    lineal_estimate measured;  /* slower against faster, both without instrumentation */
    double generation_seconds; /* of the slower variant */
} lineal_verification;

typedef enum lineal_warning_kind {
    LINEAL_WARNING_QUOTA,          /* a quota of `amount` CPUs throttles the workers */
    LINEAL_WARNING_COMPETITION,    /* they got only `amount` of the CPU time that they wanted */
    LINEAL_WARNING_BANDWIDTH,      /* `phase` uses `amount` of the memory bandwidth */
    LINEAL_WARNING_OVERSUBSCRIBED, /* there are `amount` workers for each CPU */
    LINEAL_WARNING_TOO_SHORT,      /* the intervals are wide; `amount` is seconds_needed */
    LINEAL_WARNING_WORK_MOVED      /* work took `amount` less time under the delays for `phase` */
} lineal_warning_kind;

/* A reason to doubt the curves. */
typedef struct lineal_warning {
    lineal_warning_kind kind;
    const lineal_phase *phase; /* NULL if it is about none */
    double amount;
} lineal_warning;

typedef struct lineal_profile {
    const lineal_settings *settings; /* as resolved */
    double seconds, seconds_allowed;
    double
        seconds_needed; /* for intervals of 2 points at a speedup of 50%, erring on the long side */
    double generation_seconds; /* about how long one takes */

    /* It measured from one generation to the other, `passes` times over or else once. */
    int64_t first_generation, last_generation;
    size_t passes;
    char digest[33]; /* of the last */

    size_t phase_count; /* the phases come first, and then all their parts */
    const lineal_phase *const *phases;

    /* What saves most if it is halved. The phase is NULL unless it is clearly ahead. The part is
     * one of that phase, or of any if the phases tie; it is NULL if there is none, or if the data
     * cannot tell. */
    const lineal_phase *limiting_phase, *limiting_part;
    const lineal_phase *rival_part; /* NULL, or one that may save as much as the limiting part */

    /* After lineal_study_advise. Those that help come first, and of them those that keep the
     * result; otherwise the largest saving does. */
    size_t advice_count;
    const lineal_advice *const *advice;
    double advice_seconds_needed; /* 0 if no change bears on the limit */
    size_t verification_count;    /* after lineal_study_verify */
    const lineal_verification *const *verifications;
    size_t warning_count;
    const lineal_warning *const *warnings;

    /* For the calls of causal.h, which number the phases in the same order: the samples behind the
     * curves, and the counters and the timeline. */
    const struct causal_study *samples;
    const struct causal_profiler *profiler;
    uint64_t counted_generations;

    const lineal_table *table; /* the study's */
} lineal_profile;

/* Profiles for at most about `seconds`, above 0 and below 2^31, and at least through generation 0.
 * It ends sooner if the curves are clear, or after half the time if the limit is, so as to leave
 * the rest for advice. `events` holds libpfm4 names with commas between, or is NULL for the usual
 * ones. The result is valid until the next such call. After any failure but LINEAL_INTERRUPTED, it
 * is NULL. */
LINEAL_API lineal_status lineal_study_profile(lineal_study *study, double seconds,
                                              const char *events, const lineal_profile **profile,
                                              lineal_error *error);

/* Each adds to the last profile, and fails with LINEAL_BAD_SETTING without one. Advice is a few
 * changes that bear on its limit, as many as the time allows. */
LINEAL_API lineal_status lineal_study_advise(lineal_study *study, double seconds,
                                             lineal_error *error);
LINEAL_API lineal_status lineal_study_verify(lineal_study *study, double seconds,
                                             lineal_error *error);

/* ---- Forecasts. Any number of workers run in virtual time on one core, with their real slices,
 * arenas and stealing. That cannot show memory bandwidth, shared caches, SMT or falling clock
 * rates.
 * ---- */

enum { LINEAL_MOST_FORECASTS = 11 };

typedef struct lineal_forecast {
    unsigned threads;
    lineal_estimate speedup;  /* over one thread; the interval covers the noise of timing only */
    lineal_estimate measured; /* on real threads; NaN unless this machine has the CPUs */

    /* The shares of all workers' time that one thread would not spend. With the speedup over the
     * threads they add up to 1. */
    double imbalance, barriers, serial;
    double lost_reuse;  /* on what one thread would have had from its cache */
    double slower_work; /* the same work, in smaller batches and on colder caches */

    size_t phase_count; /* as in a profile */
    const lineal_phase *const *phases;
    const lineal_phase *limiting_phase; /* saves most if it is halved; NULL unless clearly so */
    const lineal_phase *limiting_part;  /* its part that saves most; NULL if it has no such part */

    double memory;    /* bytes that the run touches, beside the table */
    double bandwidth; /* bytes a second of columns, which caches or memory have to deliver */
} lineal_forecast;

typedef struct lineal_forecasts {
    size_t count;
    const lineal_forecast *const *at;
    int64_t first_generation, last_generation; /* that each pass played */
    size_t passes;
    bool whole;      /* the run ends there */
    char digest[33]; /* there, on any number of workers */
    double seconds;  /* of those generations on one thread */

    /* For a cache line, from one core to another. Barriers and steals are charged by it. */
    double transfer_seconds;
    bool transfer_measured; /* it takes two CPUs; on one, a usual value stands in */
    unsigned cores;         /* of the topology that was given, or 0 */
} lineal_forecasts;

/* Forecasts the run on each of `count` numbers of workers. `topology` is NULL for this machine's
 * kind, or else the path of an hwloc XML file or a synthetic description of hwloc's, which must
 * have the CPUs. The run is played up to five times; a long one only as far as the time allows. Its
 * time, result and failures are as those of lineal_study_profile. */
LINEAL_API lineal_status lineal_study_forecast(lineal_study *study, double seconds,
                                               const unsigned *threads, size_t count,
                                               const char *topology,
                                               const lineal_forecasts **forecasts,
                                               lineal_error *error);

/* ---- Tuning. Speed settings that the study was given are kept, and count as the defaults. ---- */

typedef struct lineal_trial {
    char name[16], value[16]; /* of the setting that was changed */
    int64_t threads;          /* in the grid; 0 after it */
    double speed;    /* over that of the defaults; NaN if far too slow, or not reached in time */
    bool is_default; /* its speed is 1 by definition */
    bool won;        /* it is part of the best settings, and fresh trials confirmed those */
} lineal_trial;

typedef struct lineal_tuning {
    const lineal_settings *settings; /* the best, or the defaults unless `better` */
    bool better;
    bool measured;                /* the time was enough to measure something */
    lineal_estimate confirmation; /* the saving of the best that was found, in fresh trials */

    /* First comes a grid of threads by cache, row by row. Each later trial changes the best
     * settings until then. */
    size_t rows, columns, trial_count;
    const lineal_trial *const *trials;
    double seconds_needed; /* to time them all; 0 if the time was enough */
    double
        run_seconds; /* of the run under the defaults; forecast if long, and infinite if endless */
    double seconds_worth; /* the most that tuning such a run is worth */

    /* The threads worth paying for: the most in the grid at which a doubling still saves a quarter
     * of the time. 0 if one thread was not timed. */
    unsigned threads_worth;
    double cache_bytes; /* the most that the arenas and the memo held, in the generations played */
    double cache_speed; /* with the automatic cache, over that with none; NaN if not timed */
} lineal_tuning;

/* The usual time for tuning: twenty times that of the run, from 0.2 to 30 seconds. To find that, it
 * plays the run for a few seconds at most. */
LINEAL_API lineal_status lineal_study_tuning_seconds(lineal_study *study, double *seconds,
                                                     lineal_error *error);

/* Its time, result and failures are as those of lineal_study_profile. */
LINEAL_API lineal_status lineal_study_tune(lineal_study *study, double seconds,
                                           const lineal_tuning **tuning, lineal_error *error);

#endif
