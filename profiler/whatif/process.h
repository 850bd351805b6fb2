/* Running a program again and again under the sampler. */
#pragma once

#include "../sampler/shared.h"
#include "input.h"
#include <causal_whatif.h>

typedef struct {
    const WhatifRequest *request;
    char *message; /* the first failure; "" until then */
    Shared *shared;
    int shared_file, sampler_file, errors; /* the last holds a later run's standard error */
    char **environment, *settings[2];
    Input input;

    pid_t pid; /* 0 between runs */
    int pid_file;
    size_t runs;
    uint64_t started_at, ended_at, watched_at;
    bool cancelled, terminated, left_processes;
} Process;

/* Notes a failure unless there is one, and returns false. */
bool process_fail(Process *process, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Call process_close after a failure too. */
bool process_open(Process *process, const WhatifRequest *request, char *message);
void process_close(Process *process);

bool process_start(Process *process);

typedef enum { RUN_ENDED, VISIT_REACHED, TIME_IS_UP, RUN_FAILED } Outcome;

/* Waits until the program ends, its progress point has had `visit` visits (0 for never), or it is
 * `deadline`. A cancelled study counts as out of time. */
Outcome process_await(Process *process, uint64_t visit, uint64_t deadline);

/* Ends the run, if one is under way, and its children. */
void process_terminate(Process *process);

static inline uint64_t monotonic_now(void) {
    return nanoseconds_on(CLOCK_MONOTONIC);
}
