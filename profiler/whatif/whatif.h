/* A study of a sampled program, under way. */
#pragma once

#include "../study.h"
#include "latency.h"
#include "periods.h"
#include "rows.h"

/* What the program did in a trial, or in several. Times are in seconds, and the rest are counts. */
typedef struct {
    double units, seconds;
    double factor; /* by which it was slowed; not for sums */
    union {
        struct {
            COUNTS(double);
        };
        double values[sizeof(Counts) / sizeof(uint64_t)];
    };
} Usage;

typedef LIST_OF(Usage) Usages;

typedef struct {
    Point point;
    Usage usage[2]; /* the baseline and the experiment */
} TimedPair;

enum { REASON_SIZE = 400 };

/* Whether the study may be believed. */
typedef struct {
    bool passed;
    double stretch; /* how long a uniform slowdown took, over how long it should; NaN if untried */
    char reason[REASON_SIZE];
} Check;

typedef struct {
    Process process;
    Rows rows;
    int64_t plain_period;
    SlowedPeriod slowed;
    uint64_t units; /* between progress points in a trial; 0 if a trial is a whole run */

    /* The rows that get curves are the study's phases. */
    causal_study *study;
    int phase_count, row_of[CAUSAL_MAX_PHASES];
    LIST_OF(TimedPair) pairs;
    bool retaking;
    Latencies latencies;

    Usage first;              /* of the survey's first run */
    Usages plains, baselines; /* the trials with no delays, and with all slowed alike */
    Usage all;                /* their sum, with the baselines' seconds at the program's own pace */
    Usage spared[CAUSAL_MAX_PHASES][2]; /* the sums of each phase's baselines and experiments */
    double sensitivity; /* of the time to the speed of the work; NaN unless it waits for a time */
    /* A row that waits for what comes at its own pace, and so has no curve; or -1. Unless that is
     * standard input, it cannot be slowed, and the other rows have only a bound. */
    int source_row;
    bool bounded;
} Whatif;

static inline double seconds_left(const Whatif *whatif) {
    return (double)(whatif->process.deadline - monotonic_now()) / SECOND;
}

static inline const Row *row_of(const Whatif *whatif, int phase) {
    return &whatif->rows.all[whatif->row_of[phase]];
}

/* ---- usage.c ---- */

/* With no units or seconds. */
Usage usage_of(const Counts *totals);
void usage_add(Usage *sum, const Usage *more, double factor);
/* The CPU time without delays or spinning. */
double work_of(const Usage *usage);
/* How often a thread waited for another; at least 1. */
double meetings_in(const Whatif *whatif, const Usage *usage);
/* How long a row waited for a time or for the outside, at the program's own pace. */
double waited_in(const Whatif *whatif, const Usage *usage, int row);

/* ---- trials.c ---- */

/* About how long a trial takes when nothing is spared. */
double trial_seconds(const Whatif *whatif, double speedup);
/* Times a run, or some units of one, with all but `spared` slowed by 1 / (1 - speedup). Returns
 * false if the study must end. */
bool time_trial(Whatif *whatif, RowSet spared, double speedup, Usage *usage);
/* Likewise by any factor, with the period as it is set. */
bool time_slowed(Whatif *whatif, double factor, Usage *usage);
/* These two also record the trial. */
bool time_plain(Whatif *whatif, Usage *usage);
bool time_baseline(Whatif *whatif, double speedup, Usage *usage);
bool keep_baseline(Whatif *whatif, const Usage *usage);

/* ---- survey.c ---- */

/* Starts the program, and chooses the rows and the length of a trial. */
bool survey(Whatif *whatif);

/* ---- waits.c ---- */

/* Finds by experiment which waits are for the outside, and which set a pace. Leaves the last
 * baseline in `baseline`, and returns false if the study must end. */
bool classify_waits(Whatif *whatif, Usage *baseline);
/* Whether a wait is for anything but the program's own threads. */
bool is_real_wait(const Whatif *whatif, int row);

/* ---- pairs.c ---- */

/* Tell the study of the rows' shares, and of a baseline with its experiment. */
void take_shares(Whatif *whatif, const Usage *usage);
bool take_pair(Whatif *whatif, Point point, const Usage usage[2]);
/* Fits the curves, corrects each pair again in their light, and fits them once more. */
void retake_pairs(Whatif *whatif);

/* ---- slack.c ---- */

/* Takes the place of the pairs if the study is `bounded`. */
void bound_by_slack(Whatif *whatif);

/* ---- check.c ---- */

/* Only whether slowing everything alike lengthened the time as it should. */
Check check_stretch(const Whatif *whatif);
/* Only whether the rows did their usual work for each unit. */
Check check_backlog(const Whatif *whatif);
/* All checks. The runs must have ended. */
Check check_study(const Whatif *whatif);

/* ---- verdict.c, sources.c, result.c ---- */

/* The keys "verdict" and "limiting_...". */
json_t *json_of_conclusion(const Whatif *whatif, const Check *check);
double cpu_share_of(const Whatif *whatif, int row, bool self_only);
/* Some lines around a row's busiest, or NULL. */
json_t *json_of_source(const Rows *rows, const Row *row);
json_t *whatif_result(const Whatif *whatif, const Check *check);
