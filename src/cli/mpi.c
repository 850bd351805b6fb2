/* The command with MPI. */
#include "cli/launch.h"

#include "pool/pool.h"
#include <errno.h>
#include <limits.h>
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where ranks that failed meet, apart from the exchanges of those that go on. */
static MPI_Comm failures;

static void gather(const void *own, size_t size, void *all, void *context) {
    (void)context;
    if (size > INT_MAX) {
        fputs("lineal: a rank's islands pass the limit of 2 GiB for one exchange\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    MPI_Allgather(own, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, MPI_COMM_WORLD);
}

/* Ranks that the launcher gave the very same CPUs each keep an even part of them. */
static lineal_status divide_shared_cpus(const lineal_settings *settings, lineal_error *error) {
    CpuMask given = {0};
    sched_getaffinity(0, sizeof given, given.sets);
    unsigned signature = 0;
    for (size_t cpu = 0; cpu < CHAR_BIT * sizeof given; cpu++)
        signature = 31 * signature + (CPU_ISSET_S(cpu, sizeof given, given.sets) != 0);
    MPI_Comm host, sharers;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_split(host, (int)(signature & INT_MAX), 0, &sharers);
    int own, count;
    MPI_Comm_rank(sharers, &own);
    MPI_Comm_size(sharers, &count);
    MPI_Comm_free(&sharers);
    MPI_Comm_free(&host);
    Topology topology;
    const lineal_status status = topology_open(&topology, settings, cgroup_limits(""), error);
    if (!status && !topology.machine.simulated) {
        const CpuMask part = topology_share(&topology, (unsigned)own, (unsigned)count);
        sched_setaffinity(0, sizeof part, part.sets);
    }
    topology_close(&topology);
    return status;
}

/* Under the launcher of another MPI, each process takes itself for the whole job. */
static lineal_status refuse_foreign_launcher(int count, lineal_error *error) {
    const long launched = launched_ranks();
    if (count > 1 || launched == 1)
        return LINEAL_OK;
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(library, &(int){0});
    return FAIL(error, LINEAL_BAD_SETTING,
                "this launcher started several ranks, but they cannot find each other; use the "
                "mpirun of %.*s, which lineal-mpi was built with",
                (int)strcspn(library, ",\n:"), library);
}

/* The history and the checkpoint decide which calls a run makes, so every rank keeps those flags.
 */
static lineal_status silence(Invocation *invocation, lineal_error *error) {
    const char **flags = invocation->flags;
    flags[FLAG_MODEL] = flags[FLAG_REPORT] = flags[FLAG_PICK] = NULL;
    flags[FLAG_HISTORY] = flags[FLAG_HISTORY] ? "/dev/null" : NULL;
    flags[FLAG_CHECKPOINT] = flags[FLAG_CHECKPOINT] ? "/dev/null" : NULL;
    flags[FLAG_QUIET] = "";
    return freopen("/dev/null", "w", stdout)
               ? LINEAL_OK
               : FAIL(error, LINEAL_SYSTEM, "/dev/null: %s", strerror(errno));
}

lineal_status launch_join(Invocation *invocation, char **argv, lineal_error *error) {
    (void)argv;
    if (invocation->command != &run_command)
        return LINEAL_OK;
    int provided, rank, count;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    MPI_Comm_dup(MPI_COMM_WORLD, &failures);
    TRY(refuse_foreign_launcher(count, error));
    TRY(divide_shared_cpus(invocation->settings, error));
    lineal_status status =
        lineal_settings_set_ranks(invocation->settings, rank, count, gather, NULL, error);
    return status || !rank ? status : silence(invocation, error);
}

/* Bad input fails on every rank, and the job can then end in order. Several aborts at once bury the
 * message, and can crash Open MPI's launcher. */
static bool all_ranks_failed(void) {
    const double patience_seconds = 3;
    MPI_Request meeting;
    MPI_Ibarrier(failures, &meeting);
    int met = 0;
    for (double start = MPI_Wtime(); !met && MPI_Wtime() - start < patience_seconds; sched_yield())
        MPI_Test(&meeting, &met, MPI_STATUS_IGNORE);
    return met;
}

int launch_leave(int exit_status) {
    int joined;
    MPI_Initialized(&joined);
    if (joined && exit_status && exit_status != EXIT_INTERRUPTED && !all_ranks_failed())
        MPI_Abort(MPI_COMM_WORLD, exit_status);
    if (joined)
        MPI_Finalize();
    return exit_status;
}
