/* The library that `lineal whatif` preloads into a program.
 *
 * Whatever runs at a tick is async-signal-safe, and uses no thread-local storage, since a run time
 * such as Go's may have taken that over. Times are in nanoseconds. */
#pragma once

#include "kernel.h"
#include "next.h"
#include "shared.h"

enum { MOST_FRAMES = 256, COPIED_PAGES = 6, KNOWN_MAPPINGS = 64, KNOWN_CODES = 256 };

/* Where a thread is. The link register counts only in its innermost frame. */
typedef struct {
    uintptr_t program_counter, stack_pointer, frame_pointer, link;
} Registers;

/* The first frame is always IN_KERNEL, so that the kernel's time can go with the rest. */
typedef struct {
    size_t count, python_start;
    Address frames[MOST_FRAMES];
} Stack;

/* The rows that a stack is in, those whose own code it is in, and its place. */
typedef struct {
    RowSet within, self;
    int place;
} Position;

typedef struct {
    uintptr_t address;
    uint64_t last_used; /* 0 while it holds nothing */
    unsigned char bytes[PAGE_BYTES];
} CopiedPage;

/* How often a thread has given up its CPU. */
typedef struct {
    long all, for_pages;
} Stops;

/* A file of code, and its number. */
typedef struct {
    uint64_t key;
    uintptr_t start, end, bias;
    size_t module;
} Mapping;

typedef struct Thread {
    struct Thread *next;
    atomic_int id; /* 0 while it is free */
    atomic_bool ended;
    Slot *slot;
    uint64_t proof;
    atomic_int timer;               /* of the coarse ticks; -1 without */
    stack_t own_stack, given_stack; /* for signals; the latter is what the program asked for */

    /* On its CPU clock: when it last left the sampler, and the time since the last tick. */
    int64_t mark, pending;
    int64_t off_cpu; /* the real clock less that one, at the mark */
    double debt;     /* negative after an overshoot */
    _Atomic int64_t delayed;
    Stops stops, new_stops; /* at the mark, and between the last two visits */
    Position last;
    RowSet kernel_callers;
    int64_t unrecorded; /* of its time in the kernel */
    bool has_last, starts_requests, ends_requests;

    Stack stack;
    uint64_t reads;
    CopiedPage pages[COPIED_PAGES];
    Mapping mappings[KNOWN_MAPPINGS];
    Module module; /* room for what is being read */
    PythonCode code;
    uintptr_t python_state;
    struct {
        uint64_t key, number;
    } known_codes[KNOWN_CODES];
} Thread;

/* ---- start.c ---- */

/* NULL in a process that no study has started. */
extern Shared *shared;
extern char executable[sizeof shared->modules->path];

/* Otherwise, every function of the sampler's only passes its call on. */
static inline bool is_studied(void) {
    return shared && !shared->sandboxed;
}

/* ---- threads.c ---- */

bool threads_start(void);
void sample_this_thread(bool after_exec);
/* NULL if the caller is not sampled, as the child of a vfork is not. */
Thread *this_thread(void);
void stop_coarse_ticks(Thread *thread);
/* Ends all sampling for good, before a filter could kill the program for the sampler's calls. */
void leave_for_sandbox(void);
/* Waits for the answer. False if none comes. */
bool ask_study(Thread *thread, uint32_t request);

/* ---- signal.c ---- */

/* Takes the signal, or takes it back: the C library sets its handler along with its first thread.
 */
void signal_take(void);
void choose_stack(Thread *thread);

/* ---- samples.c ---- */

/* Each visit to the sampler lies between these two, with all signals blocked. The first returns the
 * time that the thread was off its CPU since the last. The second serves the thread's delay. */
int64_t visit_begin(Thread *thread);
void visit_end(Thread *thread);

void take_tick(Thread *thread, Registers registers, bool coarse);
/* Serves all that the thread owes so far, as if it had just had a tick. */
void settle(Thread *thread);
/* Books the ticks that fell in the kernel since the last, to the stack just walked. */
void book_kernel(Thread *thread, Position position);
/* Books what is left when a thread ends. */
void book_rest(Thread *thread);
/* For all else that the sampler takes from a thread's time. */
void count_as_delay(Thread *thread, int64_t nanoseconds);
int64_t tick_cost(void);
Stops stops_so_far(void);
extern _Atomic int64_t process_delayed;

/* ---- memory.c ---- */

/* Copies from the program's memory through the kernel, which refuses what is not mapped. */
bool copy_memory(Thread *thread, uintptr_t from, void *to, size_t size);
/* Likewise, by way of whole pages that are kept until forget_pages. */
bool read_memory(Thread *thread, uintptr_t from, void *to, size_t size);
/* 0 if it cannot be read. */
uintptr_t read_word(Thread *thread, uintptr_t from);
void forget_pages(Thread *thread);

/* ---- unwind.c, python.c ---- */

/* Those of the caller. */
Registers registers_here(void);
/* Fills the thread's stack. */
void walk_stack(Thread *thread, Registers registers);
/* Leaves out a frame that one of the last few repeats, so that recursion takes no room. */
void stack_add(Stack *stack, Address frame, size_t room);
void python_start(void);
void python_walk(Thread *thread);

/* ---- positions.c ---- */

Position position_of(const Stack *stack);
uint64_t stack_key(const Stack *stack, size_t first);
/* Adds to the survey, if there is one. `call` may be NULL. */
void record_stack(const Stack *stack, size_t first, Activity activity, const char *call,
                  int64_t nanoseconds);
uint64_t text_key(const char *text);
void copy_text(char *to, const char *from, size_t size);

/* ---- clocks.c ---- */

int64_t real_time(clockid_t clock);
/* The monotonic time, slowed. Unlike the program's clocks, it skips nothing. */
int64_t slow_time(void);
int64_t program_time(clockid_t clock);
/* Whether the program reads this clock slowed, which it does not with those of CPU time. */
bool is_slowed(clockid_t clock);
/* The clock that a deadline is on, where the call does not say. */
clockid_t nearest_clock(int64_t deadline);
/* The real time that so much slow time will take from now. */
int64_t real_duration(int64_t slow);
/* The factor by which all is slowed just now, and that for some rows. */
double slowdown(void);
double slowdown_of(RowSet rows);

/* ---- timers.c ---- */

/* A timer that has just expired. */
typedef struct {
    uint64_t stack; /* the key of the stack that set it; 0 for no timer */
    int64_t ago, shortened_by;
} Expiry;

/* Also sets the timers anew, if the clock's rate has changed. */
Expiry timers_check(int64_t within);
void timers_forget(void);
