/* Finding the system calls that a program waits in, by asking the kernel now and then where each
 * of its threads is blocked. */
#pragma once

#include "common.h"

/* The instruction after a system call, by its file and its place in that. */
typedef struct {
    uint64_t device, inode, offset;
    bool between_threads; /* only another thread or a child can end it */
    size_t seen;
    int process; /* where it was last seen, at this address */
    uintptr_t address;
} Site;

enum { MOST_SITES = 64 };

/* Start from zero. */
typedef struct {
    size_t count, rounds;
    bool saw_io_uring;
    Site all[MOST_SITES];
} Sites;

void sites_look(Sites *sites, int process, int thread);

/* Leaves only those that deserve a breakpoint. */
void sites_choose(Sites *sites);

/* The address of each in a process, or 0. */
void sites_locate(const Sites *sites, int process, uintptr_t addresses[MOST_BREAKPOINTS]);
