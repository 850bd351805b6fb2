/* The thread of the study that answers the program's threads, and holds their events. */
#pragma once

#include "rules.h"
#include "sites.h"
#include <pthread.h>

/* Start from zero. */
typedef struct {
    Shared *shared;
    pthread_t thread;
    pthread_mutex_t lock;
    atomic_bool running, looking; /* the latter, for the sites where threads are blocked */
    atomic_int refusal;           /* the errno with which a thread was refused its ticks */
    atomic_bool signals_pile_up;  /* so that all events have been closed */
    bool has_breakpoints;
    Rules rules;
    Sites sites;
    /* Descriptors by slot, ticks first; 0 for none. The program could overwrite the shared ones. */
    int files[MOST_THREADS][1 + MOST_BREAKPOINTS];
} Service;

/* Sets errno if it fails. */
bool service_start(Service *service, Shared *shared);
void service_stop(Service *service);

void service_set_period(Service *service, int64_t period);
/* Frees the slots of threads that have ended. */
void service_sweep(Service *service);

/* Stops looking. From now on, threads are signalled where they return from the calls that they were
 * found to wait in. False if there are none. */
bool service_set_breakpoints(Service *service);
void service_clear_breakpoints(Service *service);
