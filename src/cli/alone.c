/* The command without MPI. Under a launcher it hands over to lineal-mpi, which stands beside it. */
#include "cli/launch.h"

#include "base/error.h"
#include "settings/settings.h"
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Open MPI's, MPICH's and Slurm's. */
static bool under_launcher(void) {
    const char *ranks = getenv("OMPI_COMM_WORLD_SIZE");
    ranks = ranks ? ranks : getenv("PMI_SIZE");
    return ranks ? strcmp(ranks, "1") != 0 : getenv("PMIX_RANK") != NULL;
}

lineal_status launch_join(Invocation *invocation, char **argv, lineal_error *error) {
    if (invocation->command != &run_command || !under_launcher() ||
        !(setting_given(invocation->settings, "islands") || invocation->flags[FLAG_RESUME]))
        return LINEAL_OK;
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
