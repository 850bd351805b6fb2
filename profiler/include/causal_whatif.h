/* A causal profile of a program that has no hooks, by sampling. This is for the lineal command, and
 * is not installed. It takes over the process's children, and needs SIGPIPE to be caught. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum { WHATIF_MOST_FUNCTIONS = 9, WHATIF_MESSAGE_SIZE = 640 };

typedef struct {
    char *const *arguments;       /* the program and its own, ending with NULL */
    const char *const *functions; /* those to study, ending with NULL; none for the busiest */
    double seconds;
    int output; /* the descriptor for the first run's standard output */
    FILE *coz;  /* receives the curves for Coz's viewer, unless NULL */
    bool (*watch)(void *context, double seconds_more); /* false ends the study */
    void *context;
    bool has_quota; /* of CPU time, below what its CPUs could give */
} WhatifRequest;

/* The result as docs/whatif.md describes it, or NULL with the cause in `message`. */
json_t *whatif_study(const WhatifRequest *request, char message[WHATIF_MESSAGE_SIZE]);
