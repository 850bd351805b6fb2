/* A study of a sampled program, under way. */
#pragma once

#include "../study.h"
#include "functions.h"
#include "periods.h"

/* What the program did in a trial, or in several. All times are in seconds. */
typedef struct {
    double units, seconds;
    double worked[PLACE_COUNT], busy; /* CPU time; the latter is all of it, with the delays */
} Usage;

typedef struct {
    Process process;
    Periods periods;
    Functions functions;
    causal_study *study;
    uint64_t deadline;
    uint64_t units; /* between progress points in a trial; 0 if a trial is a whole run */

    Usage first; /* of the survey's first run */
    Usage plain; /* of the trials without delays, the least disturbed: that with the busiest CPUs */

    /* Sums over the baselines, for the warnings. */
    size_t slowed_pairs;
    double speedups;
    double idle_shortfall,
        time_shortfall;    /* of its slowdown: by the use of the CPUs, and by the clock */
    double waiting_excess; /* the share by which it took longer than its work explains */
    /* By the function that was spared: the totals of the baselines and of the experiments. */
    Usage totals[WHATIF_MOST_FUNCTIONS][2];
} Whatif;

static inline uint64_t after(double seconds) {
    return monotonic_now() + (uint64_t)(seconds * 1e9);
}

static inline double seconds_left(const Whatif *whatif) {
    return (double)(int64_t)(whatif->deadline - monotonic_now()) * 1e-9;
}

/* ---- trials.c ---- */

void usage_add(Usage *sum, const Usage *more, double factor);
/* The CPU time without delays or spinning. */
double work_of(const Usage *usage);
/* With no units or seconds. */
Usage usage_of(const CpuTimes *totals);

/* About how long a trial takes when nothing is spared. */
double trial_seconds(const Whatif *whatif, double speedup);
/* Times a run, or some units of one, with all but `spared` slowed by 1 / (1 - speedup). Returns
 * false if the study must end. */
bool time_trial(Whatif *whatif, int spared, double speedup, Usage *usage);

/* ---- pairs.c ---- */

/* Record a trial without delays, and a baseline with its experiment. */
void take_plain(Whatif *whatif, const Usage *usage);
bool take_pair(Whatif *whatif, Point point, const Usage usage[2]);

/* ---- survey.c ---- */

/* Starts the program, and chooses the functions and the length of a trial. `all` receives the sum
 * of its runs. */
bool survey(Whatif *whatif, Usage *all);

/* ---- result.c ---- */

/* The study's JSON with what is particular to sampling, warnings included. The runs must have
 * ended. */
json_t *whatif_result(const Whatif *whatif);
