/* The memory that `lineal whatif` shares with every process of the program that it studies. Times
 * are in nanoseconds. */
#pragma once

#include "clock.h"
#include <causal.h>
#include <stdbool.h>

/* The environment variable that holds its path. */
#define SHARED_VARIABLE "CAUSAL_SAMPLES"

/* The C library keeps this real-time signal for itself, to pass on a change of user. It lets no
 * program handle, block or await it, so samples never meet the program's own signals. */
enum { SAMPLE_SIGNAL = 33 };

/* ---- Code ---- */

/* The same in every process: a module's number from 1, and an address as its ELF file has them. A
 * caller's address is that of the last byte of its call. In PYTHON_MODULE, it is the number of a
 * code object and an offset in its bytecode. */
typedef uint64_t Address;
enum { MOST_MODULES = 1024, PYTHON_MODULE, MODULE_SHIFT = 48, CODE_SHIFT = 24 };
enum { GENERATED_CODE = 1, IN_KERNEL = 2 };

static inline size_t module_of(Address address) {
    return address >> MODULE_SHIFT;
}

static inline uint64_t offset_of(Address address) {
    return address & (((Address)1 << MODULE_SHIFT) - 1);
}

static inline Address address_in(size_t module, uint64_t offset) {
    return (Address)module << MODULE_SHIFT | offset;
}

/* Like the other tables with a key, this one is a hash table, with 0 for a free entry. */
typedef struct {
    _Atomic uint64_t key;
    atomic_bool named, is_program;
    char path[1014];
} Module;

enum { MOST_CODES = 1 << 13, MOST_LINE_BYTES = 1 << 22 };

/* A code object of Python's. Its table of lines lies in `line_bytes`. */
typedef struct {
    _Atomic uint64_t key;
    char name[160], path[512];
    int first_line;
    uint32_t lines_start, lines_size;
} PythonCode;

/* How to find the caller from `start` in a page on. The frame's address is an offset from a
 * register. The saved registers lie at offsets from that, or are unchanged where those are 0. */
typedef struct {
    enum { FROM_STACK_POINTER, FROM_FRAME_POINTER, OUTERMOST, UNKNOWN_FRAME } base : 8;
    unsigned start : 24;
    int32_t offset, return_address, frame_pointer;
} UnwindRule;

enum { PAGE_BYTES = 4096, MOST_PAGES = 1 << 16, MOST_RULES = 1 << 20 };

/* The study makes the rules for a page of code when a thread first asks for them. */
typedef struct {
    _Atomic uint64_t key; /* the address of its last byte */
    uint32_t first;
    _Atomic uint32_t count;
} RulePage;

/* ---- Rows: the functions, lines and waits that the study is about ---- */

typedef uint32_t RowSet;
enum { MOST_ROWS = 31, MOST_RANGES = 1 << 16 };
#define ALL_WORK ((RowSet)1 << MOST_ROWS)

typedef struct {
    Address start, end;
    RowSet rows;
} Range;

/* Rows overlap, but places do not. A sample's place is its innermost row, or one of these. */
enum { NO_ROW = MOST_ROWS, SPINNING, PLACE_COUNT };

/* A TIMED wait was ended by a time-out or a timer, and an UNTIMED one by anything else. A LOAD wait
 * is a timed one in a thread that starts the requests whose latency others record. */
typedef enum { TIMED_WAIT, UNTIMED_WAIT, LOAD_WAIT, WORK } Activity;

/* Timed waits are counted on the program's clock, untimed ones on the real one, and the rest in CPU
 * time. Only `busy` includes the samples' cost and the delays. */
#define COUNTS(type)                                                                               \
    type worked[PLACE_COUNT], within[MOST_ROWS], self[MOST_ROWS], busy, waited[MOST_ROWS][2];      \
    type sampling, catching;  /* the costs of ticks and of waits */                                \
    type waits[MOST_ROWS][2]; /* from here on, all are counts */                                   \
    type stops;               /* how often threads slept or spun */                                \
    type timed_stops, untimed_stops[MOST_ROWS];                                                    \
    type samples, latencies

typedef struct {
    COUNTS(_Atomic uint64_t);
} Counts;

enum { MOST_STACKS = 1 << 17, MOST_STACK_FRAMES = 1 << 21, CALL_SIZE = 28 };

/* The time of one stack, before and after the first progress point. It lies in `frames`, innermost
 * first, with Python's frames after all others. */
typedef struct {
    _Atomic uint64_t key, nanoseconds[2];
    uint32_t first;
    _Atomic uint32_t count;
    Activity activity;
    char call[CALL_SIZE]; /* that waited, if the sampler knows it */
} RecordedStack;

/* ---- Threads ---- */

enum { MOST_THREADS = 4096, MOST_BREAKPOINTS = 4 };
enum { SLOT_FREE, SLOT_CLAIMED, SLOT_ASKS_FOR_TICKS, SLOT_ASKS_FOR_RULES, SLOT_ANSWERED };

/* The study holds the events that signal a thread, so that the program has no descriptor of ours.
 */
typedef struct {
    _Alignas(64) _Atomic uint32_t state;
    int process, thread;
    _Atomic uint64_t proof; /* where the thread's own memory holds `proof_value` */
    uint64_t proof_value;
    Address wanted;
    _Atomic int64_t booked_until; /* on its CPU clock, which runs on across exec */
    atomic_bool in_timed_call;

    /* The study's descriptors, which come with each signal. Negative where there is none. */
    atomic_int tick_file, breakpoint_files[MOST_BREAKPOINTS];
} Slot;

/* ---- Progress and latency ---- */

enum { MOST_POINTS = 8, POINT_SHIFT = 56, MOST_LATENCIES = 1 << 20 };

typedef struct {
    _Atomic uint64_t key;
    char name[120];
} LatencyPoint;

typedef struct {
    /* Written by the study. Work and waits take `clock.factor` times as long, except for the rows
     * that are spared. */
    SlowClock clock;
    _Atomic RowSet spared, owed, wait_rows; /* `owed` are those that wait for the outside */
    _Atomic double spared_factor;
    _Atomic double grown[MOST_ROWS]; /* the share by which an owed wait lengthens by itself */
    _Atomic int64_t period, signal_cost;
    atomic_bool recording, self_only, skips; /* the last: a spared wait moves the clock on */
    atomic_bool between_threads[MOST_BREAKPOINTS];
    _Atomic uint32_t range_count;

    _Alignas(128) Counts totals;
    _Atomic int64_t interrupt_cost;           /* of late */
    _Atomic uint64_t timer_stacks[MOST_ROWS]; /* that set the timer for which a row last waited */
    _Atomic RowSet kernel_callers;            /* as last found in any thread */
    atomic_int processes, unknown_python;     /* the latter is its minor version */

    _Alignas(128) _Atomic uint32_t requests, slot_count;
    atomic_bool sandboxed; /* the program has limited its system calls, so no thread is sampled */
    atomic_bool uses_io_uring; /* whose waits a coarse tick could interrupt */
    atomic_bool unanswered;    /* the study has stopped, so no thread waits for it */

    /* The first visit from number `awaited` on notes its number, the totals, and last its time. */
    _Alignas(128) _Atomic uint64_t visits, awaited, reached_visits, reached_at;
    atomic_bool marks_progress;
    Counts reached_totals;

    _Atomic uint32_t frame_count, line_byte_count;
    Slot slots[MOST_THREADS];
    Module modules[MOST_MODULES];
    LatencyPoint points[MOST_POINTS];
    Range ranges[MOST_RANGES]; /* in order, and disjoint */
    RulePage pages[MOST_PAGES];
    RecordedStack stacks[MOST_STACKS];
    PythonCode codes[MOST_CODES];
    UnwindRule rules[MOST_RULES];
    Address frames[MOST_STACK_FRAMES];
    unsigned char line_bytes[MOST_LINE_BYTES];
    _Atomic uint64_t latencies[MOST_LATENCIES]; /* a ring; each has its point in the top bits */
} Shared;

static inline uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

/* The entry of a table whose entries start with their key, or NULL if there is none and no room.
 * Unless `is_new` is NULL, it adds the key and tells the one caller that must fill the entry. */
static inline void *find_entry(void *table, size_t count, size_t size, uint64_t key, bool *is_new) {
    enum { MOST_PROBES = 128 };
    for (size_t probe = 0, first = mix(0, key) % count; probe < MOST_PROBES; probe++) {
        _Atomic uint64_t *entry =
            (_Atomic uint64_t *)((char *)table + (first + probe) % count * size);
        uint64_t found = *entry;
        if (!found && !is_new)
            break;
        if ((!found && (*is_new = atomic_compare_exchange_strong(entry, &found, key))) ||
            found == key)
            return entry;
    }
    return NULL;
}

#define FIND_ENTRY(table, key, is_new)                                                             \
    find_entry(table, sizeof(table) / sizeof *(table), sizeof *(table), key, is_new)
