/* Standard input, given to each run of a program afresh. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct {
    int file; /* for the next run */
    off_t start;

    /* What cannot be rewound reaches the first run through `feed`, and is copied to `spool`. */
    int feed, failure; /* the latter is an errno */
    FILE *spool;
    pthread_t feeder;
} Input;

/* These two set errno when they fail. Call stdin_close in any case. */
bool stdin_open(Input *input);
bool stdin_rewind(Input *input);
void stdin_close(Input *input);
