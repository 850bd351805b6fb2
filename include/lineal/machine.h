/* The machine as Lineal sees it, and where it would put workers. */
#ifndef LINEAL_MACHINE_H
#define LINEAL_MACHINE_H

#include "settings.h"
#include <stdbool.h>
#include <stdint.h>

typedef struct lineal_worker_place {
    unsigned cpu, core, package, node; /* the operating system's numbers */
} lineal_worker_place;

typedef struct lineal_machine {
    char processor[128];
    unsigned packages, nodes, cores, cpus; /* those this thread may run on */
    double cpu_quota;                      /* in CPUs; 0 if there is none */
    uint64_t memory;                       /* bytes, within the cgroup's limit */
    uint64_t cache_bytes[3];               /* L1 data, L2, L3; 0 if unknown */
    bool simulated;                        /* HWLOC_SYNTHETIC or HWLOC_XMLFILE stands in for it */
    bool pinned;                           /* workers will ask to be bound to their CPUs */
    bool oversubscribed;                   /* more workers than CPUs or quota */
    size_t worker_count;
    lineal_worker_place *workers;
    const char *isa; /* the widest instruction set that runs here */

    /* A text that the system does not give is empty, and a number 0. */
    char model[128];      /* the maker's numbers, which tell processors of one name apart */
    char core_kinds[128]; /* CPUs of each kind, fastest first, if there are several kinds */
    char governor[32];    /* of the clock */
    char kernel[136];
    double megahertz;          /* the highest clock that the system reports */
    unsigned threads_per_core; /* the most in one core, allowed or not */
} lineal_machine;

/* Uses the settings threads, placement and pin. Fails with LINEAL_SYSTEM. */
LINEAL_API lineal_status lineal_machine_describe(const lineal_settings *settings,
                                                 lineal_machine **machine, lineal_error *error);
LINEAL_API void lineal_machine_destroy(lineal_machine *machine);

#endif
