/* A signal to the calling thread for each stretch of CPU time that it uses. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Few programs use it, it is ignored by default, and it does not queue. */
enum { SAMPLE_SIGNAL = SIGURG };

/* Returns 0, or the errno with which perf_event_open failed. A coarser timer then serves. */
int ticks_start(uint64_t nanoseconds);
void ticks_stop(void);
/* The next tick comes after this much more CPU time, and so on. */
void ticks_restart(uint64_t nanoseconds);
/* 0 under the coarser timer. */
uint64_t ticks_period(void);

/* Whether a signal is one of those. */
bool is_tick(const siginfo_t *info);
