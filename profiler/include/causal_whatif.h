/* A causal profile of a program that has no hooks, by sampling. This is for the lineal command, and
 * is not installed. It takes over the process's children, and needs SIGPIPE to be caught. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum { WHATIF_MOST_NAMED = 9, WHATIF_MESSAGE_SIZE = 640 };

typedef struct {
    char *const *arguments; /* the program and its own, ending with NULL */
    /* What to study, each list ending with NULL. With none, the busiest functions or lines. */
    const char *const *functions, *const *lines;
    bool by_lines, self_only;
    double seconds;
    FILE *output; /* receives the first run's standard output; if NULL, text is shown */
    FILE *coz;    /* receives the curves for Coz's viewer, unless NULL */
    bool (*watch)(void *context, double seconds_more); /* false ends the study */
    void *context;
    bool has_quota; /* of CPU time, below what its CPUs could give */
} WhatifRequest;

typedef struct {
    json_t *study;   /* as docs/formats.md describes it, or NULL with the cause in `message` */
    bool has_output; /* the first run's is worth keeping, whether or not there is a study */
    char message[WHATIF_MESSAGE_SIZE];
} WhatifResult;

WhatifResult whatif_study(const WhatifRequest *request);
