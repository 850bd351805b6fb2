/* The tables that a command line names. */
#pragma once

#include "cli/command.h"

#define BUILT_IN_SHAPE "4096x5"

typedef struct {
    const char *name;
    lineal_table *train, *test; /* no test rows: NULL */
} Workload;

/* With no `path` and no --random, the data is generated in `default_shape`. Call workload_clear
 * after a failure too. */
lineal_status workload_load(Workload *workload, const Invocation *invocation, const char *path,
                            const char *default_shape, lineal_error *error);
void workload_clear(Workload *workload);

/* Reads the programs of the first argument, and the table of the second that they must fit. */
lineal_status workload_load_programs(Workload *workload, const Invocation *invocation,
                                     lineal_programs **programs, lineal_error *error);
