/* Standard input, given to each run of a program afresh. */
#pragma once

#include "common.h"
#include <pthread.h>
#include <stdio.h>
#include <sys/types.h>

/* Start from zero. */
typedef struct {
    int file; /* for the next run */
    off_t start;

    /* What cannot be rewound reaches each run through the pipe `feed`. The first run's is copied to
     * `spool`, with how long it had been waited for, and later runs get it at that pace. */
    int feed, failure; /* the latter is an errno */
    FILE *spool;
    pthread_t feeder;
    bool feeding, spooled;
    _Atomic int64_t waited; /* nanoseconds */
    double slowdown;
} Input;

/* These two set errno when they fail. Call stdin_close in any case. */
bool stdin_open(Input *input);
bool stdin_prepare(Input *input, double slowdown);
/* When a run has ended. */
void stdin_release(Input *input);
void stdin_close(Input *input);
