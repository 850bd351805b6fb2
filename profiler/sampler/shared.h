/* The memory that `lineal whatif` shares with every process of the program that it studies. */
#pragma once

#include <causal.h>
#include <stdatomic.h>
#include <time.h>

/* The environment variable that holds its path. */
#define SHARED_VARIABLE "CAUSAL_SAMPLES"

enum { MOST_MODULES = 512, MOST_RANGES = 256, SITE_BITS = 17, MODULE_SHIFT = 48 };

/* The same in every process: a module's number from 1, and an address as its ELF file has them.
 * Code that belongs to no file is all at NO_MODULE, and the kernel at IN_KERNEL. */
typedef uint64_t Address;
enum { NO_MODULE = 1, IN_KERNEL = 2 };

typedef struct {
    _Atomic uint64_t hash; /* of the path; 0 in a free slot */
    char path[1016];
} Module;

/* The time sampled at one address, before and after the first progress point. */
typedef struct {
    _Atomic Address address;
    _Atomic uint64_t nanoseconds[2];
} Site;

typedef struct {
    Address start, end;
    int function;
} Range;

/* Where time goes besides the functions that are studied, which count from 0. */
enum { NO_FUNCTION = CAUSAL_MAX_PHASES, KERNEL, SPINNING, PLACE_COUNT, NOWHERE = -1 };

/* All but the place `spared` owes `extra` nanoseconds of delay for each nanosecond of work. */
typedef struct {
    _Alignas(8) int spared;
    float extra;
} Stretch;

/* Nanoseconds of CPU time. */
typedef struct {
    _Atomic uint64_t worked[PLACE_COUNT], busy; /* the latter with ticks and delays */
} CpuTimes;

typedef struct {
    /* Written by the study. Delays end by themselves, in case it is killed. */
    _Atomic Stretch stretch;
    _Atomic uint64_t expires;
    _Atomic uint64_t period; /* nanoseconds of a thread's CPU time between its samples */
    double tick_slowdown;    /* the factor by which the samples of a slowed trial lengthen work */
    atomic_int range_count;  /* until there are any, samples go to the sites */
    Range ranges[MOST_RANGES];

    _Alignas(128) CpuTimes totals;
    atomic_long spins;             /* how often a thread was found to have started spinning */
    atomic_bool dropped_signal;    /* a SIGURG that was no tick, and that had no handler */
    atomic_int processes, refusal; /* the errno with which perf_event_open failed */

    /* The first visit from number `awaited` on notes its number, the totals, and last its time. */
    _Alignas(128) _Atomic uint64_t visits, awaited, reached_visits, reached_at;
    CpuTimes reached_totals;

    Module modules[MOST_MODULES];
    Site sites[1 << SITE_BITS];
} Shared;

static inline uint64_t nanoseconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
