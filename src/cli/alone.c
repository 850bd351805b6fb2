/* The command without MPI. Under a launcher it hands over to lineal-mpi, which stands beside it. */
#include "cli/launch.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

lineal_status launch_join(Invocation *invocation, char **argv, lineal_error *error) {
    if (invocation->command != &run_command || launched_ranks() == 1 ||
        !(setting_given(invocation->settings, "islands") || invocation->flags[FLAG_RESUME]))
        return LINEAL_OK;
    if (launched_ranks() == UNKNOWN_RANKS) /* so rank 0 takes itself to be alone */
        return FAIL(
            error, LINEAL_BAD_SETTING,
            "this launcher does not say how many ranks it started; have it start lineal-mpi");
    char self[PATH_MAX] = "", path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s-mpi", realpath("/proc/self/exe", self) ? self : *argv);
    execv(path, argv);
    return FAIL(error, LINEAL_SYSTEM,
                "cannot spread islands over ranks without %s (%s); install MPI and build again",
                path, strerror(errno));
}

int launch_leave(int exit_status) {
    return exit_status;
}
