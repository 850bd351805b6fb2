/* Booking a thread's CPU time, and delaying it for that time.
 *
 * Ticks come at fixed steps of the thread's CPU time, also during a delay. Delays are therefore
 * whole periods, so that the work between two ticks is the same whether or not it is spared. */
#include "waits.h"

#include <sys/resource.h>

/* An overshoot is made up for only this far. */
enum { MOST_PERIODS_AHEAD = 4 };
/* A delay ends this soon after the study does. */
enum { LONGEST_SPIN = SECOND / 20 };

_Atomic int64_t process_delayed;

int64_t tick_cost(void) {
    return shared->interrupt_cost + shared->signal_cost;
}

static int64_t period_of(const Thread *thread) {
    return thread->slot->tick_file < 0 ? 0 : shared->period;
}

Stops stops_so_far(void) {
    struct rusage usage;
    usage.ru_nvcsw = usage.ru_majflt = 0;
    KERNEL(getrusage, RUSAGE_THREAD, (long)&usage);
    return (Stops){usage.ru_nvcsw, usage.ru_majflt};
}

int64_t visit_begin(Thread *thread) {
    const int64_t now = real_time(CLOCK_THREAD_CPUTIME_ID);
    const Stops stops = stops_so_far();
    thread->new_stops =
        (Stops){stops.all - thread->stops.all, stops.for_pages - thread->stops.for_pages};
    shared->totals.stops += (uint64_t)thread->new_stops.all;
    thread->pending += now - thread->mark;
    shared->totals.busy += (uint64_t)(now - thread->mark);
    thread->mark = now;
    return real_time(CLOCK_MONOTONIC) - now - thread->off_cpu;
}

/* What a tick costs varies with the machine's load. It shows as a gap in a loop that reads the
 * clock, and the estimate follows the median of those. */
static void spin_until(int64_t end) {
    enum { STEPS_TO_DOUBLE = 128 };
    int64_t gap = 0;
    for (int64_t now = real_time(CLOCK_MONOTONIC), last = now; now < end; last = now) {
        now = real_time(CLOCK_MONOTONIC);
        if (now - last > shared->signal_cost / 2 && !gap)
            gap = now - last;
    }
    const int64_t cost = shared->interrupt_cost, step = cost / STEPS_TO_DOUBLE + 1;
    if (gap)
        shared->interrupt_cost = gap > cost ? cost + step : cost - step;
}

/* A delay uses CPU time, as slower code would, so it is right also where threads share a CPU. */
static int64_t serve_debt(Thread *thread, int64_t start, int64_t step) {
    const int64_t debt = (int64_t)thread->debt,
                  delay = step ? (debt + step / 2) / step * step : debt;
    int64_t now = start;
    for (; now - start < delay && slowdown() > 1; now = real_time(CLOCK_THREAD_CPUTIME_ID))
        spin_until(real_time(CLOCK_MONOTONIC) + clamp(delay - (now - start), 0, LONGEST_SPIN));
    thread->delayed += now - start;
    process_delayed += now - start;
    thread->debt -= (double)(now - start);
    return now;
}

/* The delay is a multiple of `step`, unless that is 0. */
static void end_visit(Thread *thread, _Atomic uint64_t *cost, int64_t step) {
    thread->stops = stops_so_far();
    int64_t now = real_time(CLOCK_THREAD_CPUTIME_ID);
    const double least = -MOST_PERIODS_AHEAD * (double)shared->period;
    *cost += (uint64_t)(now - thread->mark);
    thread->debt -= (double)(now - thread->mark);
    thread->debt = slowdown() == 1 ? 0 : thread->debt < least ? least : thread->debt;
    if (thread->debt > 0)
        now = serve_debt(thread, now, step);
    shared->totals.busy += (uint64_t)(now - thread->mark);
    thread->slot->booked_until = thread->mark = now;
    thread->off_cpu = real_time(CLOCK_MONOTONIC) - now;
}

void visit_end(Thread *thread) {
    end_visit(thread, &shared->totals.catching, period_of(thread));
}

void count_as_delay(Thread *thread, int64_t nanoseconds) {
    nanoseconds = clamp(nanoseconds, 0, thread->pending);
    thread->pending -= nanoseconds;
    thread->debt -= (double)nanoseconds;
}

static void add_to_rows(_Atomic uint64_t *totals, RowSet rows, int64_t nanoseconds) {
    for (; rows; rows &= rows - 1)
        totals[__builtin_ctz(rows)] += (uint64_t)nanoseconds;
}

/* Takes so much of the pending time as work. */
static void book(Thread *thread, Position position, int64_t work) {
    Counts *totals = &shared->totals;
    const RowSet within = position.within & ~shared->wait_rows,
                 self = position.self & ~shared->wait_rows;
    thread->pending -= work;
    thread->debt +=
        (double)work * (slowdown_of(ALL_WORK | (shared->self_only ? self : within)) - 1);
    totals->worked[position.place] += (uint64_t)work;
    if (position.place != SPINNING) {
        add_to_rows(totals->within, within, work);
        add_to_rows(totals->self, self, work);
    }
}

/* The survey learns of the time only once it has a stack to go with it. */
static void book_in_kernel(Thread *thread, RowSet callers, int64_t work) {
    static const Stack kernel = {2, 2, {IN_KERNEL, IN_KERNEL}};
    Position position = position_of(&kernel);
    position.within |= callers;
    book(thread, position, work);
    thread->unrecorded += work;
}

static void record_kernel(Thread *thread) {
    record_stack(&thread->stack, 0, WORK, NULL, thread->unrecorded);
    thread->unrecorded = 0;
}

void book_kernel(Thread *thread, Position position) {
    const int64_t period = period_of(thread), ticks = period ? thread->pending / period : 0;
    if (!ticks)
        return;
    count_as_delay(thread, ticks * shared->interrupt_cost);
    shared->kernel_callers = thread->kernel_callers = position.within;
    book_in_kernel(thread, position.within,
                   clamp(ticks * (period - shared->interrupt_cost), 0, thread->pending));
    record_kernel(thread);
}

/* At a thread's start, that is what it took to make the thread or to load the program. */
void book_rest(Thread *thread) {
    thread->stack.frames[0] = IN_KERNEL;
    thread->stack.count = thread->stack.python_start = 1;
    book_in_kernel(thread, 0, thread->pending);
    record_kernel(thread);
}

void settle(Thread *thread) {
    const uint64_t mask = exchange_signal_mask(UINT64_MAX);
    visit_begin(thread);
    if (thread->has_last && thread->pending < 2 * shared->period)
        book(thread, thread->last, thread->pending);
    thread->has_last = false;
    end_visit(thread, &shared->totals.catching, 0);
    exchange_signal_mask(mask);
}

/* A loop that waits by spinning spends nearly all of its time in this instruction. */
static bool follows_pause(Thread *thread, uintptr_t program_counter) {
#ifdef __x86_64__
    const uint16_t pause = 0x90f3;
    uint16_t before = 0;
#else
    const uint32_t pause = 0xd503203f; /* yield */
    uint32_t before = 0;
#endif
    return copy_memory(thread, program_counter - sizeof before, &before, sizeof before) &&
           before == pause;
}

/* The work since the last tick is shared between where that fell and where this one does. */
static void book_user(Thread *thread, Registers registers) {
    walk_stack(thread, registers);
    Position position = position_of(&thread->stack);
    if (follows_pause(thread, registers.program_counter)) {
        position.place = SPINNING;
        shared->totals.stops += thread->last.place != SPINNING;
    } else {
        record_stack(&thread->stack, 1, WORK, NULL, thread->pending);
    }
    if (thread->has_last)
        book(thread, thread->last, thread->pending / 2);
    book(thread, position, thread->pending);
    thread->last = position;
    thread->has_last = true;
    shared->totals.samples++;
}

/* Fine ticks that fall in the kernel bring no signal, which could interrupt a system call. Coarse
 * ones do, when the call returns, and the kernel's time goes to the callers that the last of those
 * found there. */
void take_tick(Thread *thread, Registers registers, bool coarse) {
    const int64_t off_cpu = visit_begin(thread);
    const int64_t period = period_of(thread);
    if (shared->uses_io_uring)
        stop_coarse_ticks(thread);
    if (coarse && period) {
        count_as_delay(thread, shared->signal_cost);
        if (thread->pending >= period) {
            walk_stack(thread, registers);
            book_kernel(thread, position_of(&thread->stack));
        }
    } else if (thread->pending < tick_cost()) { /* it came during the last delay */
        count_as_delay(thread, thread->pending);
    } else {
        const int64_t missed = period ? (thread->pending + period * 2 / 5) / period - 1 : 0;
        count_as_delay(thread, period ? tick_cost() : 0);
        if (missed > 0) {
            count_as_delay(thread, missed * shared->interrupt_cost);
            book_in_kernel(thread, thread->kernel_callers, thread->pending / (missed + 1) * missed);
        }
        book_user(thread, registers);
        thread->slot->in_timed_call = false; /* as after a jump out of one */
        timers_check(0);
    }
    if (thread->new_stops.for_pages && thread->new_stops.all)
        end_untimed(thread, registers, "page fault", off_cpu);
    end_visit(thread, coarse && period ? &shared->totals.catching : &shared->totals.sampling,
              period);
}
