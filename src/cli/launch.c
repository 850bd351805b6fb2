/* What a launcher's environment says of the job. */
#include "cli/launch.h"

#include <stdlib.h>

static long number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

/* Open MPI's, MPICH's and Slurm's. PMIx gives a rank and no count. */
long launched_ranks(void) {
    long ranks = number_in("OMPI_COMM_WORLD_SIZE");
    ranks = ranks ? ranks : number_in("PMI_SIZE");
    ranks = ranks || !getenv("PMIX_RANK") ? ranks : number_in("SLURM_STEP_NUM_TASKS");
    return ranks > 0 ? ranks : number_in("PMIX_RANK") > 0 ? UNKNOWN_RANKS : 1;
}
