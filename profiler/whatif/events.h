/* The kernel's events that signal a thread: ticks of its CPU time, and breakpoints. They come only
 * in user mode, so they interrupt no system call, and they end when the thread calls exec. */
#pragma once

#include <stdint.h>

/* Each returns the descriptor of an event that is not yet on, or a negative errno. */
int ticks_open(int thread, int signal, int64_t period);
int breakpoint_open(int thread, int signal, uintptr_t address);

void event_enable(int file);
void ticks_set_period(int file, int64_t period);
