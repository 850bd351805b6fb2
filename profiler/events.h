/* Events by their libpfm4 names, and opening them with perf_event_open. */
#pragma once

#include <perfmon/perf_event.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A hybrid processor has a PMU for each kind of core. */
enum { MOST_PMUS = 4 };

typedef struct {
    const char *name, *unit;
    bool known; /* to libpfm4 */
    struct perf_event_attr attributes;
    uint32_t pmus[MOST_PMUS]; /* the types of those that it must be opened on one by one */
    int pmu_count;
    const char *_Atomic failure; /* why it last did not open */
    atomic_bool user_only;       /* because the kernel allowed no more */
} Event;

/* A reason for `failure`. */
extern const char too_many_files[];

/* Fills in the event from its name. */
void event_encode(Event *event);

/* Starts counting for the calling thread. Returns the number of descriptors, 0 on failure. */
int event_open(Event *event, int files[MOST_PMUS]);
