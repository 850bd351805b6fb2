/* What instrumented threads call: accounting for time, and serving delays. */
#include "profiler.h"

#include <unistd.h>

/* Shorter delays are put off while nobody can tell, since reading the clock takes about 10 ns. */
enum { SHORTEST_DELAY_NANOSECONDS = 1000 };

static Experiment experiment_of(const causal_thread *thread) {
    return atomic_load_explicit(&thread->profiler->experiment, memory_order_relaxed);
}

static int number_of(const causal_thread *thread) {
    return (int)(thread - thread->profiler->threads);
}

/* Books the time since the mark to `phase`, and returns it. */
static uint64_t book(causal_thread *thread, int phase) {
    uint64_t now = causal_now();
    uint64_t elapsed = now > thread->mark ? now - thread->mark : 0;
    _Atomic uint64_t *spent = &thread->spent[slot_of(phase)];
    atomic_store_explicit(spent, atomic_load_explicit(spent, memory_order_relaxed) + elapsed,
                          memory_order_relaxed);
    if (thread->recording)
        timeline_add(thread, (causal_span){thread->mark, now, phase});
    if (thread->counting)
        counters_book(thread->profiler->counters, number_of(thread), phase);
    thread->mark = now;
    return elapsed;
}

/* Books the work since the mark, and serves the debt if it is above `least`. Sleeping is a hundred
 * times too coarse, so this spins, and carries the overshoot forward. */
static void account(causal_thread *thread, double least) {
    Experiment experiment = experiment_of(thread);
    uint64_t elapsed = book(thread, thread->phase);
    if (experiment.extra == 0) {
        thread->debt = 0;
        return;
    }
    if (thread->phase != experiment.phase)
        thread->debt += (double)elapsed * experiment.extra;
    if (thread->debt <= least)
        return;
    uint64_t until = thread->mark + (uint64_t)thread->debt, now;
    /* On a shared CPU, a spin would count as others' work, and be stretched again without end. */
    if (thread->profiler->thread_count > thread->profiler->cpus)
        usleep((useconds_t)(thread->debt / 1000));
    do
        now = causal_now();
    while (now < until);
    thread->debt -= (double)(now - thread->mark);
    thread->mark = now;
}

causal_thread *causal_join(causal_profiler *profiler, int index) {
    if (!profiler || index < 0 || index >= profiler->thread_count)
        return NULL;
    causal_thread *thread = &profiler->threads[index];
    thread->phase = CAUSAL_OTHER;
    thread->debt = 0;
    thread->recording = profiler->recording;
    thread->counting = profiler->counting;
    if (thread->counting)
        counters_open(profiler->counters, index);
    thread->mark = causal_now();
    return thread;
}

void causal_leave(causal_thread *thread) {
    if (!thread)
        return;
    account(thread, 0);
    if (thread->counting)
        counters_close(thread->profiler->counters, number_of(thread));
}

void causal_phase(causal_thread *thread, int phase) {
    if (!thread)
        return;
    account(thread, SHORTEST_DELAY_NANOSECONDS);
    bool known = phase >= 0 && phase < thread->profiler->phase_count;
    thread->phase = known ? phase : CAUSAL_OTHER;
}

void causal_settle(causal_thread *thread) {
    if (thread && experiment_of(thread).extra != 0)
        account(thread, 0);
}

uint64_t causal_wait(causal_thread *thread) {
    if (!thread)
        return 0;
    account(thread, 0);
    return thread->mark;
}

void causal_resume(causal_thread *thread, uint64_t released_at) {
    if (!thread)
        return;
    uint64_t waited = book(thread, CAUSAL_WAIT);
    if (!released_at || released_at >= thread->mark)
        return;
    uint64_t latency = thread->mark - released_at;
    thread->debt += (double)(latency < waited ? latency : waited) * experiment_of(thread).extra;
}

double causal_stretch(const causal_thread *thread) {
    return thread ? 1.0 + experiment_of(thread).extra : 1.0;
}
