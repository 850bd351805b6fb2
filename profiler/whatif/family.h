/* All the processes of a run. Those that lose their parent become children of the study, so a run
 * ends only with the last of them, also where that has made itself a daemon. */
#pragma once

#include "common.h"
#include <pthread.h>
#include <semaphore.h>

typedef LIST_OF(pid_t) Processes;

/* Start from zero. */
typedef struct {
    Processes strangers; /* children that the study had before */
    pid_t leader;        /* 0 between runs */
    pthread_t reaper;
    sem_t ended;
    atomic_bool leader_ended;
    int status; /* the leader's */
    int64_t ended_at;
} Family;

/* These two set errno when they fail. */
bool family_open(Family *family);
bool family_follow(Family *family, pid_t leader);

/* True if the run ends within so many nanoseconds. */
bool family_await(Family *family, int64_t nanoseconds);
/* Ends the run with SIGTERM, and soon after with SIGKILL. */
void family_terminate(Family *family);
void family_close(Family *family);
