/* Converting, booking and lengthening waits. */
#include "waits.h"

/* Less time off the CPU than the first is no wait. Waking takes up to the second; any more went to
 * waiting for a CPU, which lengthens by itself. A timer ends a wait within the third. */
enum { SHORTEST_WAIT = 10000, LONGEST_WAKING = 150000, TIMER_REACH = 500000 };
enum { LONGEST_SLEEP = SECOND / 20 };

static RowSet wait_rows_of(Thread *thread, Registers registers) {
    walk_stack(thread, registers);
    const Position position = position_of(&thread->stack);
    book_kernel(thread, position);
    return position.within & shared->wait_rows;
}

static Wait begin(Wait wait) {
    const int64_t now = shared ? slow_time() : 0;
    wait.due = now + wait.asked;
    wait.program_due = shared ? wait.due + shared->clock.skipped : 0;
    Thread *thread = wait.thread = wait.converted && wait.asked <= 0 ? NULL : this_thread();
    if (!thread)
        return wait;
    if (wait.converted && shared->spared & shared->wait_rows) {
        const uint64_t mask = exchange_signal_mask(UINT64_MAX);
        visit_begin(thread);
        const double share = slowdown_of(wait_rows_of(thread, registers_here())) / slowdown();
        wait.spared = share < 1;
        wait.due = now + (int64_t)((double)wait.asked * share);
        visit_end(thread);
        exchange_signal_mask(mask);
    } else if (wait.waker == ANYTHING) {
        thread->off_cpu = real_time(CLOCK_MONOTONIC) - real_time(CLOCK_THREAD_CPUTIME_ID);
    }
    thread->slot->in_timed_call = true;
    return wait;
}

Wait wait_for(const char *call, enum Waker waker, const struct timespec *timeout) {
    Wait wait = {call, waker, timeout,
                 .converted = is_studied() && is_usual(timeout, most_seconds)};
    wait.asked = wait.converted ? nanoseconds_of(*timeout) : 0;
    return begin(wait);
}

Wait wait_until(const char *call, enum Waker waker, clockid_t clock,
                const struct timespec *deadline) {
    Wait wait = {call, waker, deadline, .absolute = true, .clock = clock};
    if (shared && is_usual(deadline, INT64_MAX / SECOND / 2)) {
        wait.clock = clock == SOME_CLOCK ? nearest_clock(nanoseconds_of(*deadline)) : clock;
        wait.converted = is_slowed(wait.clock);
    }
    wait.asked = wait.converted ? nanoseconds_of(*deadline) - program_time(wait.clock) : 0;
    return begin(wait);
}

const struct timespec *wait_limit(Wait *wait) {
    enum { ROUNDING = 100 };
    if (!wait->converted)
        return wait->given;
    const int64_t left = wait->due - slow_time(),
                  duration = left > 0 ? real_duration(left) + ROUNDING : 0;
    wait->real_due = real_time(CLOCK_MONOTONIC) + duration;
    wait->limit =
        timespec_of(wait->absolute && duration ? real_time(wait->clock) + duration : duration);
    return &wait->limit;
}

struct timespec wait_left(const Wait *wait) {
    return timespec_of(clamp(wait->due - slow_time(), 0, wait->asked));
}

bool wait_is_early(const Wait *wait) {
    return wait->converted && slow_time() < wait->due;
}

/* The thread leaves its CPU to others, as in a longer wait. It wakes in time to end on the dot. */
static void sleep_for(Thread *thread, int64_t duration) {
    const int64_t end = real_time(CLOCK_MONOTONIC) + duration,
                  cpu = real_time(CLOCK_THREAD_CPUTIME_ID);
    thread->slot->in_timed_call = true;
    for (int64_t left = duration; left > 0 && slowdown() > 1;
         left = end - real_time(CLOCK_MONOTONIC))
        if (left > LONGEST_WAKING) {
            const struct timespec time =
                timespec_of(clamp(left - LONGEST_WAKING, 0, LONGEST_SLEEP));
            KERNEL(nanosleep, (long)&time);
        }
    thread->slot->in_timed_call = false;
    const int64_t used = real_time(CLOCK_THREAD_CPUTIME_ID) - cpu;
    shared->totals.busy += (uint64_t)used;
    thread->mark += used;
}

static void book_wait(Thread *thread, RowSet rows, Activity activity, const char *call,
                      int64_t duration) {
    const bool makes_load = thread->starts_requests && !thread->ends_requests;
    record_stack(&thread->stack, 1, activity == TIMED_WAIT && makes_load ? LOAD_WAIT : activity,
                 call, duration);
    shared->totals.timed_stops += activity == TIMED_WAIT;
    if (rows && activity == UNTIMED_WAIT)
        shared->totals.untimed_stops[__builtin_ctz(rows)] += (uint64_t)thread->new_stops.all;
    for (; rows; rows &= rows - 1) {
        shared->totals.waited[__builtin_ctz(rows)][activity] += (uint64_t)duration;
        shared->totals.waits[__builtin_ctz(rows)][activity]++;
    }
}

static void owe_for_waking(Thread *thread, int64_t late) {
    thread->debt += (double)clamp(late, 0, LONGEST_WAKING) * (slowdown() - 1);
}

void end_untimed(Thread *thread, Registers registers, const char *call, int64_t off_cpu) {
    const Expiry expiry = timers_check(clamp(off_cpu, 0, TIMER_REACH));
    if (off_cpu < SHORTEST_WAIT && thread->pending < shared->period)
        return;
    const RowSet rows = wait_rows_of(thread, registers);
    if (off_cpu < SHORTEST_WAIT)
        return;
    if (expiry.stack) {
        book_wait(thread, rows, TIMED_WAIT, call,
                  (int64_t)((double)(off_cpu - expiry.ago) / slowdown()));
        owe_for_waking(thread, expiry.ago);
        if (rows)
            shared->timer_stacks[__builtin_ctz(rows)] = expiry.stack;
        shared->clock.skipped += shared->skips ? expiry.shortened_by : 0;
        return;
    }
    book_wait(thread, rows, UNTIMED_WAIT, call, off_cpu);
    if (rows & shared->owed)
        sleep_for(thread,
                  (int64_t)((double)off_cpu *
                            (slowdown_of(rows) / (1 + shared->grown[__builtin_ctz(rows)]) - 1)));
}

/* A wait that was cut short moves the clocks on to its deadline, so that the program never finds it
 * early, and does not wait again for the rest. */
static void skip_to_deadline(const Wait *wait) {
    int64_t skipped = shared->clock.skipped;
    for (int64_t needed; (needed = wait->program_due - slow_time()) > skipped &&
                         !atomic_compare_exchange_weak(&shared->clock.skipped, &skipped, needed);) {
    }
}

/* Python's threads wait for its lock on a condition, with a time-out that only has them ask again.
 */
static bool awaits_interpreter(const Wait *wait, const Thread *thread) {
    return thread->python_state && text_key(wait->call) == text_key("pthread_cond_timedwait");
}

void wait_end(Wait *wait, bool timed_out) {
    Thread *thread = wait->thread;
    if (!thread)
        return;
    thread->slot->in_timed_call = false;
    if (!timed_out && wait->waker == THREADS)
        return;
    const uint64_t mask = exchange_signal_mask(UINT64_MAX);
    const int64_t off_cpu = visit_begin(thread);
    if (!timed_out) {
        end_untimed(thread, registers_here(), wait->call, off_cpu);
    } else if (wait->converted) {
        owe_for_waking(thread, real_time(CLOCK_MONOTONIC) - wait->real_due);
        if (wait->spared && shared->skips)
            skip_to_deadline(wait);
        const RowSet rows = wait_rows_of(thread, registers_here());
        if (!awaits_interpreter(wait, thread))
            book_wait(thread, rows, TIMED_WAIT, wait->call, wait->asked);
    }
    visit_end(thread);
    exchange_signal_mask(mask);
}

void catch_wait(Thread *thread, Registers registers, bool between_threads) {
    const int64_t off_cpu_before = thread->off_cpu, off_cpu = visit_begin(thread);
    const bool counted = thread->slot->in_timed_call;
    count_as_delay(thread, tick_cost());
    shared->totals.catching += (uint64_t)tick_cost();
    if (!counted && !between_threads)
        end_untimed(thread, registers, NULL, off_cpu);
    visit_end(thread);
    if (counted)
        thread->off_cpu = off_cpu_before;
}
