/* How much of the CPU time that this process wanted the kernel gave it. */
#pragma once

/* Seconds that threads spent on a CPU, and ready but without one. */
typedef struct {
    double running, queued;
} Scheduled;

/* Below this share of the CPU time that they asked for, workers were visibly held up. */
static const double least_cpu_granted = 0.8;

/* Of the threads that now exist. Both are 0 where the kernel does not tell. */
Scheduled scheduled_so_far(void);

/* Adds what has come since `last`, and moves that up to now. */
void scheduled_add_since(Scheduled *total, Scheduled *last);

/* That share; NaN if nothing ran. */
double cpu_granted(Scheduled scheduled);
