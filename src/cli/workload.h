/* The tables that a command line names. */
#pragma once

#include <jansson.h>
#include <limits.h>
#include <lineal/lineal.h>

#define BUILT_IN_SHAPE "4096x5"

typedef struct Invocation Invocation;

typedef struct {
    char name[PATH_MAX];        /* UTF-8, to show */
    lineal_table *train, *test; /* no test rows: NULL */
    lineal_checkpoint *start;   /* NULL without --resume */
    json_t *sources;            /* its note */
    char *note;                 /* where the tables came from, for a new checkpoint */
} Workload;

/* Loads the invocation's. With no `path` and no --random, the data is generated in `default_shape`.
 * Under --resume, the checkpoint supplies what the command line leaves out, the settings too. */
lineal_status workload_load(Invocation *invocation, const char *path, const char *default_shape,
                            lineal_error *error);
void workload_clear(Workload *workload);

/* Reads the programs of the first argument, and the table of the second that they must fit. */
lineal_status workload_load_programs(Invocation *invocation, lineal_programs **programs,
                                     lineal_error *error);

/* Loads for profile and tune, whose time limit is a budget. A checkpoint's limits do not apply:
 * unless --generations says otherwise, they study the generations that follow it. */
lineal_status workload_load_for_study(Invocation *invocation, lineal_error *error);
