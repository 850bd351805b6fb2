/* Running under mpirun. The plain command has alone.c, and lineal-mpi has mpi.c. */
#pragma once

#include "cli/command.h"

/* Joins the other ranks, if a launcher started several for a run of islands. `argv` is the whole
 * command line. All ranks but the first then print nothing and write no file. */
lineal_status launch_join(Invocation *invocation, char **argv, lineal_error *error);

/* Returns the exit status, unless this rank's failure must end the others. */
int launch_leave(int exit_status);

/* The ranks that a launcher started: 1 without one, and UNKNOWN_RANKS where there must be others
 * but it gives no count. */
enum { UNKNOWN_RANKS = -1 };
long launched_ranks(void);
