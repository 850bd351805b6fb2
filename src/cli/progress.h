/* Progress on standard error: a live bar on a terminal, and otherwise a line now and then. */
#pragma once

#include "cli/command.h"
#include <stdatomic.h>

typedef struct {
    bool quiet, live, drawn;
    double shown_at; /* seconds */
} ProgressBar;

ProgressBar progress_open(const Invocation *invocation);

/* `done` is from 0 to 1, and `seconds` is the time since the start. */
void progress_show(ProgressBar *bar, double done, double seconds, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Whether progress_show would draw anything now. */
bool progress_is_due(const ProgressBar *bar, double seconds);
void progress_close(ProgressBar *bar);

/* Calls `handler` on SIGINT, SIGTERM, SIGHUP, SIGXCPU and SIGUSR1. A second SIGINT or SIGTERM ends
 * the process. */
void on_interrupt(void (*handler)(int));

/* The bar of a study with a time budget. While it is open, a signal sets study_cancelled. */
typedef struct {
    ProgressBar bar;
    const char *activity;
    double seconds, spent;
} StudyProgress;

extern atomic_bool study_cancelled;

/* `seconds` is the budget unless there is a --time-limit. */
StudyProgress study_progress_open(const Invocation *invocation, double seconds,
                                  const char *activity);
lineal_study_callback study_progress_add;
void study_progress_close(StudyProgress *progress);
