/* What instrumented threads call: accounting for time, and serving delays. */
#include "profiler.h"

#include <time.h>

/* Shorter delays are put off while nobody can tell, since reading the clock takes about 10 ns. */
enum { SHORTEST_DELAY_NANOSECONDS = 1000 };

/* causal_sample times a phase's first few stretches, and after them one in 2^SAMPLING_BITS. */
enum { FIRST_SAMPLES = 16, SAMPLING_BITS = 4 };

static Experiment experiment_of(const causal_thread *thread) {
    return LOAD(thread->profiler->experiment);
}

static int number_of(const causal_thread *thread) {
    return (int)(thread - thread->profiler->threads);
}

/* Books the time since the mark to `phase`, and returns it. */
static uint64_t book(causal_thread *thread, int phase) {
    uint64_t now = causal_now(), mark = LOAD(thread->mark);
    uint64_t elapsed = now > mark ? now - mark : 0;
    _Atomic uint64_t *spent = &thread->spent[thread->timing][slot_of(phase)];
    STORE(*spent, LOAD(*spent) + elapsed);
    STORE(thread->mark, now);
    if (thread->recording)
        timeline_add(thread, (causal_span){mark, now, phase});
    if (thread->counting)
        counters_book(thread->profiler->counters, number_of(thread), phase, elapsed);
    return elapsed;
}

/* Sleeping is a hundred times too coarse, so this spins, and carries the overshoot forward. */
static void serve_debt(causal_thread *thread) {
    uint64_t start = LOAD(thread->mark), owed = (uint64_t)thread->debt, now;
    /* On a shared CPU, a spin would count as others' work, and be stretched again without end. */
    if (LOAD(thread->profiler->crowded)) {
        const CallerState caller = caller_save();
        nanosleep(&(struct timespec){(time_t)(owed / 1000000000), (long)(owed % 1000000000)}, NULL);
        caller_restore(caller);
    }
    do
        now = causal_now();
    while (now - start < owed);
    thread->debt -= (double)(now - start);
    STORE(thread->delayed, LOAD(thread->delayed) + (now - start));
    STORE(thread->mark, now);
}

/* Books the work since the mark, and serves the debt if it is above `least`. */
static void account(causal_thread *thread, double least) {
    Experiment experiment = experiment_of(thread);
    int phase = LOAD(thread->phase);
    uint64_t elapsed = book(thread, phase);
    if (experiment.extra == 0) {
        thread->debt = 0;
        return;
    }
    if (!set_holds(experiment.spared, phase))
        thread->debt += (double)elapsed * experiment.extra;
    if (thread->debt > least)
        serve_debt(thread);
}

static void enter(causal_thread *thread, int phase, Timing timing) {
    account(thread, SHORTEST_DELAY_NANOSECONDS);
    STORE(thread->phase, is_phase(thread->profiler, phase) ? phase : CAUSAL_OTHER);
    thread->timing = timing;
}

causal_thread *causal_join(causal_profiler *profiler, int index) {
    if (!profiler || index < 0 || index >= profiler->thread_count)
        return NULL;
    causal_thread *thread = &profiler->threads[index];
    STORE(thread->phase, CAUSAL_OTHER);
    thread->timing = TIMED;
    thread->debt = 0;
    thread->recording = profiler->recording;
    thread->counting = profiler->counting;
    if (thread->counting)
        counters_open(profiler->counters, index);
    STORE(thread->mark, causal_now());
    STORE(thread->busy, true);
    profiler->joins++;
    return thread;
}

void causal_leave(causal_thread *thread) {
    if (!thread)
        return;
    account(thread, 0);
    STORE(thread->busy, false);
    if (thread->counting)
        counters_close(thread->profiler->counters, number_of(thread));
    thread->profiler->leaves++;
}

void causal_phase(causal_thread *thread, int phase) {
    if (thread)
        enter(thread, phase, TIMED);
}

/* At random, since a fixed stride could keep step with the program's own. */
static Timing choose_timing(causal_thread *thread, int phase) {
    if (LOAD(thread->profiler->window.open) || !is_phase(thread->profiler, phase))
        return TIMED;
    if (thread->counting) /* reading the counters would cost more than the parts take */
        return SKIPPED;
    if (thread->recording)
        return TIMED;
    if (thread->samples[slot_of(phase)] < FIRST_SAMPLES) {
        thread->samples[slot_of(phase)]++;
        return SAMPLED;
    }
    thread->random = thread->random * 1664525U + 1013904223U;
    return thread->random >> (32 - SAMPLING_BITS) ? SKIPPED : SAMPLED;
}

causal_thread *causal_sample(causal_thread *thread, int phase) {
    if (!thread)
        return NULL;
    Timing timing = choose_timing(thread, phase);
    if (timing != SKIPPED || thread->timing != SKIPPED || phase != LOAD(thread->phase))
        enter(thread, phase, timing);
    return timing == SKIPPED ? NULL : thread;
}

void causal_sampled_part(causal_thread *sampled, int part) {
    if (sampled)
        enter(sampled, part, sampled->timing);
}

void causal_settle(causal_thread *thread) {
    if (thread && experiment_of(thread).extra != 0)
        account(thread, 0);
}

uint64_t causal_wait(causal_thread *thread) {
    if (!thread)
        return 0;
    account(thread, 0);
    STORE(thread->busy, false);
    return LOAD(thread->mark);
}

void causal_resume(causal_thread *thread, uint64_t released_at) {
    if (!thread)
        return;
    uint64_t waited = book(thread, CAUSAL_WAIT), now = LOAD(thread->mark);
    STORE(thread->busy, true);
    if (!released_at || released_at >= now || !LOAD(thread->profiler->window.open))
        return;
    uint64_t latency = now - released_at < waited ? now - released_at : waited;
    double extra = experiment_of(thread).extra, due = (double)latency;
    if (latency < waited && extra == 0)
        waking_add(&thread->waking, waited - latency, latency);
    else if (latency < waited)
        due = waking_expect(&thread->waking, (double)(waited - latency) / (1 + extra), due);
    if (extra != 0)
        thread->debt += due * (1 + extra) - (double)latency;
}

double causal_stretch(const causal_thread *thread) {
    return thread ? 1.0 + experiment_of(thread).extra : 1.0;
}
