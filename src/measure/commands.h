/* Timing shell commands in turn, so that the machine's noise falls on all alike. */
#pragma once

#include "measure/statistics.h"

enum { MOST_ROUNDS = 1000 };

/* Start from zero, with the first group of fields set. */
typedef struct {
    const char *const *commands;
    size_t count;
    size_t wanted_rounds; /* 0 to go on until the ratios are precise, or may_go_on says no */
    lineal_study_callback *may_go_on;
    void *context;

    size_t rounds;
    double (*seconds)[MOST_ROUNDS]; /* by command; the caller frees it, after a failure too */
} CommandTimes;

/* Fails if a command does. An unfinished round is left out. */
lineal_status commands_time(CommandTimes *times, lineal_error *error);

/* A command's time over that of the first: the median over groups of successive rounds, each of
 * which gives the ratio of their fastest times. The interval is NaN with too few rounds. */
lineal_estimate commands_ratio(const CommandTimes *times, size_t command);
