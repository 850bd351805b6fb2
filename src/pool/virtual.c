/* Workers in virtual time, as coroutines. */
#include "pool/virtual.h"

#include "base/number.h"
#include "pool/barrier.h"
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

/* As a thread's. Only the pages that are touched take memory. */
enum { STACK_BYTES = 8 * MIB };

/* A piece that is shorter did not lose its CPU to another thread. */
static const double least_preempted_seconds = 20e-6;

/* A transfer between nodes, and between packages, takes about so many times one within a node. */
static const double distance_factors[] = {1, 1.5, 2.5};

/* A core has about so many loads from other cores in flight. */
enum { LOADS_AT_ONCE = 8 };

typedef struct {
    ucontext_t context;
    double clock; /* seconds since the last barrier; infinite while it waits at the next */
    double phases[PHASE_AND_PART_COUNT]; /* the profiler's totals after its last piece */
} Coroutine;

struct VirtualTime {
    const Topology *topology;
    double transfer_seconds;
    uint32_t count, running, arrived, finished;
    Coroutine *workers;
    char *stacks;
    double *scratch; /* by worker */
    ucontext_t caller;

    const causal_profiler *profiler;
    void (*body)(uint32_t worker, void *context);
    void *context;

    WorkPiece piece;                           /* under way */
    uint64_t began_at;                         /* of causal_now */
    double seconds_off_cpu;                    /* when last looked at */
    double barrier_clock[MOST_BARRIER_GROUPS]; /* when each group's counter is free */
    WorkPiece *pieces;                         /* since the last barrier */
    size_t piece_count, piece_capacity;
    bool failed;
    Ledger ledger;
};

VirtualTime *virtual_open(const Topology *topology, double transfer_seconds) {
    VirtualTime *time = calloc(1, sizeof *time);
    if (!time)
        return NULL;
    time->topology = topology;
    time->transfer_seconds = transfer_seconds;
    time->count = topology->machine.worker_count;
    time->workers = calloc(time->count, sizeof *time->workers);
    time->scratch = calloc(time->count, sizeof *time->scratch);
    time->stacks = mmap(NULL, (size_t)time->count * STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (time->workers && time->scratch && time->stacks != MAP_FAILED) {
        madvise(time->stacks, (size_t)time->count * STACK_BYTES, MADV_NOHUGEPAGE);
        return time;
    }
    virtual_close(time);
    return NULL;
}

void virtual_close(VirtualTime *time) {
    if (!time)
        return;
    if (time->stacks != MAP_FAILED)
        munmap(time->stacks, (size_t)time->count * STACK_BYTES);
    free(time->workers);
    free(time->scratch);
    free(time->pieces);
    free(time);
}

/* Since the last call. The thread's own clock is too slow to read for each piece. */
static double take_seconds_off_cpu(VirtualTime *time) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    const double before = time->seconds_off_cpu;
    time->seconds_off_cpu =
        1e-9 * (double)((int64_t)causal_now() - used.tv_nsec) - (double)used.tv_sec;
    return time->seconds_off_cpu - before;
}

void virtual_resume(VirtualTime *time, causal_thread *clock) {
    time->piece = (WorkPiece){time->running};
    causal_resume(clock, 0);
    time->began_at = causal_now();
}

static void end_piece(VirtualTime *time, causal_thread *clock) {
    const uint64_t now = clock ? causal_wait(clock) : causal_now();
    const double seconds = 1e-9 * (double)(now - time->began_at),
                 lost = seconds < least_preempted_seconds ? 0 : take_seconds_off_cpu(time),
                 share = lost > 0 ? fmax(1 - lost / seconds, 0) : 1;
    Coroutine *own = &time->workers[time->running];
    time->piece.seconds += share * seconds;
    for (int phase = 0; phase < PHASE_AND_PART_COUNT; phase++) {
        const double total = causal_seconds(time->profiler, (int)time->running, phase);
        time->piece.phases[phase] += share * fmin(total - own->phases[phase], seconds);
        own->phases[phase] = total;
    }
    own->clock += time->piece.seconds;
}

static void keep_piece(VirtualTime *time) {
    if (time->piece_count == time->piece_capacity) {
        const size_t capacity = 2 * time->piece_capacity + time->count;
        WorkPiece *pieces = reallocarray(time->pieces, capacity, sizeof *pieces);
        time->failed |= !pieces;
        if (!pieces)
            return;
        time->pieces = pieces;
        time->piece_capacity = capacity;
    }
    time->pieces[time->piece_count++] = time->piece;
}

/* To the worker whose clock is furthest behind, or if all are done to the caller. */
static void give_way(VirtualTime *time) {
    Coroutine *own = &time->workers[time->running], *next = own;
    for (Coroutine *other = time->workers; other < time->workers + time->count; other++)
        next = other->clock < next->clock ? other : next;
    time->running = next - time->workers;
    if (time->finished == time->count)
        swapcontext(&own->context, &time->caller);
    else if (next != own)
        swapcontext(&own->context, &next->context);
}

void virtual_take_turn(VirtualTime *time, causal_thread *clock) {
    end_piece(time, clock);
    keep_piece(time);
    give_way(time);
}

static double transfer_to(const VirtualTime *time, uint32_t other) {
    return time->transfer_seconds *
           distance_factors[topology_distance(time->topology, time->running, other)];
}

/* A slice's line is first read and then written. */
void virtual_claimed(VirtualTime *time, uint32_t owner) {
    time->piece.claimed = true;
    time->piece.seconds += owner == time->running ? 0 : 2 * transfer_to(time, owner);
}

void virtual_found_none(VirtualTime *time) {
    for (uint32_t other = 1; other < time->count; other += LOADS_AT_ONCE)
        time->piece.seconds += transfer_to(time, (time->running + other) % time->count);
}

void virtual_spend(VirtualTime *time, int phase, double seconds) {
    time->piece.seconds += seconds;
    for (; phase != CAUSAL_OTHER; phase = phase_parents[phase])
        time->piece.phases[phase] += seconds;
}

/* Workers that arrive together queue for their group's counter. The last of each group then queues
 * for the common one, and the release is a write and a read. */
static double barrier_seconds(VirtualTime *time) {
    double last = 0, transfer = 0;
    uint32_t groups = barrier_groups(time->count);
    for (uint32_t other = 0; other < time->count; other++)
        transfer = fmax(transfer, transfer_to(time, other));
    number_sort(time->barrier_clock, groups, sizeof *time->barrier_clock);
    for (uint32_t group = 0; group < groups; group++)
        last = fmax(last, time->barrier_clock[group]) + (groups > 1 ? transfer : 0);
    memset(time->barrier_clock, 0, groups * sizeof *time->barrier_clock);
    return time->count > 1 ? last + 2 * transfer - time->workers[time->running].clock : 0;
}

bool virtual_meet(VirtualTime *time, causal_thread *clock) {
    virtual_take_turn(time, clock);
    Coroutine *own = &time->workers[time->running];
    double *counter = &time->barrier_clock[time->running / BARRIER_GROUP];
    *counter = fmax(*counter, own->clock) + transfer_to(time, (time->running + 1) % time->count);
    const bool last = ++time->arrived == time->count;
    if (last) {
        ledger_add_parallel(&time->ledger, time->pieces, time->piece_count, time->scratch,
                            time->count);
        ledger_add_barrier(&time->ledger, barrier_seconds(time));
        time->piece_count = time->arrived = 0;
        take_seconds_off_cpu(time);
    } else {
        own->clock = INFINITY;
        give_way(time);
    }
    virtual_resume(time, clock);
    return last;
}

void virtual_release(VirtualTime *time, causal_thread *clock) {
    end_piece(time, clock);
    ledger_add_serial(&time->ledger, &time->piece);
    for (uint32_t index = 0; index < time->count; index++)
        time->workers[index].clock = 0;
    virtual_resume(time, clock);
}

/* makecontext can pass no pointer. */
static _Thread_local VirtualTime *starting;

static void start(void) {
    VirtualTime *time = starting;
    time->body(time->running, time->context);
    time->workers[time->running].clock = INFINITY;
    time->finished++;
    give_way(time);
}

static void prepare(VirtualTime *time, uint32_t index) {
    Coroutine *worker = &time->workers[index];
    getcontext(&worker->context);
    worker->context.uc_stack =
        (stack_t){.ss_sp = time->stacks + (size_t)index * STACK_BYTES, .ss_size = STACK_BYTES};
    makecontext(&worker->context, start, 0);
    worker->clock = 0;
    for (int phase = 0; phase < PHASE_AND_PART_COUNT; phase++)
        worker->phases[phase] = causal_seconds(time->profiler, (int)index, phase);
}

void virtual_run(VirtualTime *time, const causal_profiler *profiler,
                 void (*body)(uint32_t worker, void *context), void *context) {
    time->profiler = profiler;
    time->body = body;
    time->context = context;
    time->running = time->finished = 0;
    for (uint32_t index = 0; index < time->count; index++)
        prepare(time, index);
    starting = time;
    take_seconds_off_cpu(time);
    swapcontext(&time->caller, &time->workers->context);
}

Ledger *virtual_ledger(VirtualTime *time) {
    return time->failed ? NULL : &time->ledger;
}
